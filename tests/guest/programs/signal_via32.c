#include "signal_via.h"

int main(int argc, char **argv)
{
    return signal_via_main(argc, argv);
}
