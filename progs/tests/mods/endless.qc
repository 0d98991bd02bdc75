// The key for the next weapon never finds one, as in some real mods.

#include "base.qh"

__wrap void cycle_weapon(float stride)
{
    while (stride)
        prior(stride);
}
