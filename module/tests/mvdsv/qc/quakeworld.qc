// The builtins and optional entry points of mvdsv's own interpreter, each telling what it saw.

float(string line) split = #84;
string(float index) word = #86;

entity thing;

void messages()
{
    WriteByte(MSG_MULTICAST, SVC_TEMPENTITY);
    WriteByte(MSG_MULTICAST, TE_GUNSHOT);
    WriteByte(MSG_MULTICAST, 3);
    write_point(MSG_MULTICAST, '1.06 -2.3 30');
    multicast(self.origin, MULTICAST_PVS);
    sound(self, CHAN_VOICE, "beep.wav", 0.5, ATTN_IDLE);
    msg_entity = self;
    WriteByte(MSG_ONE, 34);  // a small kick
    WriteByte(MSG_ALL, 31);  // the finale
    WriteString(MSG_ALL, "The end");
    centerprint(self, "in the ", "middle");
    stuffcmd(self, "echo in ");
    stuffcmd(self, "pieces\n");
    lightstyle(5, "abc");
}

void collisions()
{
    traceline('0 432 32', '500 432 32', MOVE_NORMAL, self);
    tell(strcat("line ", trace_ent.model, vtos(trace_endpos), vtos(trace_plane_normal)));
    tracebox('100 0 100', VEC_HULL_MIN, VEC_HULL_MAX, '100 0 -100', MOVE_NORMAL, world);
    tell(strcat("box ", vtos(trace_endpos), ftos(pointcontents('0 0 -50'))));
    entity player = self;
    self = thing = spawn_thing('100 100 100');
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    float steps = droptofloor() + walkmove(90, 10) + checkbottom(self);
    self = player;
    tell(strcat("moved ", ftos(steps), vtos(thing.origin)));
    tell(strcat("on ", mapname, world.model, world.targetname, infokey(self, "name")));
}

void on_impulse(float number)
{
    if (number == 1) {
        messages();
        collisions();
    } else {
        thing.model = "";
        self.weaponmodel = "progs/thing.mdl";
    }
}

float GE_ClientCommand(string command, string rest)
{
    if (command != "wave")
        return FALSE;
    split(rest);
    tell(strcat("waved at ", word(1)));
    return TRUE;
}

float ChatMessage(string text, float to_team)
{
    tell(strcat("said ", text, ftos(to_team)));
    return TRUE;
}

void UserInfo_Changed(string key, string old, string new)
{
    tell(strcat(key, " from ", old, " to ", new));
}

float GE_ShouldPause(float pause)
{
    tell(strcat("no pause ", ftos(pause)));
    return FALSE;
}

void SpectatorConnect() { tell("watching"); }
