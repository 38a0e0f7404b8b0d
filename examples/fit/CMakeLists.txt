trowel_add_program(fit MODULES ad qr SOURCES main.cpp)
