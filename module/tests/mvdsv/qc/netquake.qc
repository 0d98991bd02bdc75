// What NetQuake mods write and expect, by impulse.

void(vector position, vector direction, float colour, float count) particle = #48;
.float gravity;

void effect(float kind, vector position)
{
    WriteByte(MSG_BROADCAST, SVC_TEMPENTITY);
    WriteByte(MSG_BROADCAST, kind);
    write_point(MSG_BROADCAST, position);
}

void beam(float kind, vector end)
{
    WriteByte(MSG_BROADCAST, SVC_TEMPENTITY);
    WriteByte(MSG_BROADCAST, kind);
    WriteEntity(MSG_BROADCAST, self);
    write_point(MSG_BROADCAST, '0 0 0');
    write_point(MSG_BROADCAST, end);
}

void common_messages()
{
    effect(TE_GUNSHOT, '1 2 3');
    effect(TE_EXPLOSION, '4 5 6');
    beam(TE_LIGHTNING2, '7 8 9');
    beam(13, '10 11 12');
    particle('13 14 15', '0 0 0', 73, 20);
    particle('16 17 18', '0 0 0', 225, 20);
    WriteByte(MSG_ALL, SVC_KILLEDMONSTER);
    WriteByte(MSG_ALL, 28);  // a secret
    WriteByte(MSG_ALL, 3);   // a stat
    WriteByte(MSG_ALL, 12);
    WriteLong(MSG_ALL, 1000);
    WriteByte(MSG_ALL, 13);  // a name
    WriteByte(MSG_ALL, 9);
    WriteString(MSG_ALL, "ghost");
    WriteByte(MSG_ALL, 14);  // frags
    WriteByte(MSG_ALL, 9);
    WriteShort(MSG_ALL, -2);
    WriteByte(MSG_ALL, 32);  // a CD track
    WriteByte(MSG_ALL, 3);
    WriteByte(MSG_ALL, 3);
    WriteByte(MSG_ALL, 31);  // the finale
    WriteString(MSG_ALL, "The end");
    self.effects = EF_MUZZLEFLASH | EF_DIMLIGHT;
    self.items = IT_QUAD;
}

void awkward_messages()
{
    msg_entity = self;
    for (float i = 0; i < 3; i++) {
        WriteByte(MSG_ONE, 5);  // a camera, which has no equal
        WriteEntity(MSG_ONE, self);
    }
    WriteByte(MSG_ONE, 26);  // a centre print, a letter at a time
    WriteChar(MSG_ONE, 104);
    WriteChar(MSG_ONE, 105);
    WriteChar(MSG_ONE, 0);
    effect(12, '1 1 1');  // an explosion with colours
    WriteByte(MSG_BROADCAST, 230);
    WriteByte(MSG_BROADCAST, 5);
    effect(77, '2 2 2');  // no such effect
    WriteByte(MSG_ALL, 14);  // the frags of no slot
    WriteByte(MSG_ALL, 200);
    WriteShort(MSG_ALL, 1);
    WriteByte(MSG_ALL, 31);  // a finale with no text
}

void intermission()
{
    WriteByte(MSG_ALL, SVC_INTERMISSION);
    self.movetype = MOVETYPE_NONE;
    self.angles = '45 90 0';
    setorigin(self, '8 16 200');
}

void think_every_frame()
{
    self.frame = min(self.frame + 1, 10);
    self.nextthink = time;
}

void on_impulse(float number)
{
    switch (number) {
    case 1: common_messages(); break;
    case 2: awkward_messages(); break;
    case 3: intermission(); break;
    case 4: self.velocity = '0 0 400'; break;
    case 5: self.gravity = 0.5; break;
    case 6: self.gravity = 0; break;
    case 7: localcmd("restart\n"); break;
    case 8:
        cvar_set("temp1", "42");
        dprint("for developers\n");
        tell(strcat("coop ", ftos(coop), " deathmatch ", ftos(deathmatch)));
        tell(strcat("samelevel ", ftos(cvar("samelevel"))));
        break;
    case 9:
        entity thing = spawn_thing('50 0 50');
        thing.think = think_every_frame;
        thing.nextthink = time;
        break;
    case 10: self.items = IT_INVULNERABILITY; break;
    }
}
