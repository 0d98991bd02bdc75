// Sounds, and the short-lived sights that clients draw by themselves.

void play(entity source, float channel, string sample)
{
    if (sample != "")
        sound(source, channel, sample, 1, ATTN_NORM);
}

void show_effect(float effect, vector position)
{
    WriteByte(MSG_EFFECT, SVC_TEMPENTITY);
    WriteByte(MSG_EFFECT, effect);
    if (effect == TE_GUNSHOT)
        write_puff_count();
    write_point(MSG_EFFECT, position);
    send_effect(position);
}

void show_lightning(vector from, vector to)
{
    WriteByte(MSG_EFFECT, SVC_TEMPENTITY);
    WriteByte(MSG_EFFECT, TE_LIGHTNING2);
    WriteEntity(MSG_EFFECT, self);
    write_point(MSG_EFFECT, from);
    write_point(MSG_EFFECT, to);
    send_effect(from);
}

// Blood if `struck` can be hurt, and otherwise the given mark on the wall.
void show_impact(entity struck, float mark, vector position)
{
    if (struck.takedamage)
        show_blood(position);
    else
        show_effect(mark, position);
}
