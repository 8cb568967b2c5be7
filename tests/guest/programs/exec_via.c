#include "exec_via.h"

int main(int argc, char **argv)
{
    return exec_via_main(argc, argv);
}
