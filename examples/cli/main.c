#include <stdio.h>

#include <fruitmetrics/fruitmetrics.h>

int main(void)
{
    printf("fruitmetrics %s\n", fm_version());
    return 0;
}
