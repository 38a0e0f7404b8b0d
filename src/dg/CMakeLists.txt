trowel_add_module(dg adaptation.cpp advection.cpp checkpoint.cpp discretization.cpp euler.cpp mortar_plan.cpp tree.cpp
                  volume_plan.cpp)
