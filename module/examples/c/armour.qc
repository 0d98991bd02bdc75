// An addon for game.qc that halves all damage.

__variant(string name, __variant hook) hookfunction = #0;

var void(entity victim, float amount) unarmoured;

void armoured(entity victim, float amount)
{
    unarmoured(victim, amount / 2);
}

void init()
{
    unarmoured = hookfunction("hurt", armoured);
}
