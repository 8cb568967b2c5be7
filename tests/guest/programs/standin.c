/* Stands in for any program, and only says that it ran. */
#include <stdio.h>

int main(void)
{
    return puts("ran") < 0;
}
