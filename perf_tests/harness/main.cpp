namespace trowel::bench {
int run(int argc, char** argv);
}

int main(int argc, char** argv) { return trowel::bench::run(argc, argv); }
