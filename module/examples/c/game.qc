// The mod that host.c runs.

void(string text, ...) print = #1;

float gravity;
.float health;
.vector velocity;

void hurt(entity victim, float amount)
{
    victim.health -= amount;
    victim.velocity_z -= gravity;
    print("ouch\n");
}

.void() think;

void think_now(entity thinker)
{
    thinker.think();
}
