// What clients are sent, and the entry points that they cause. Impulses start the parts.

float may_pause, was_paused;

void report(string entry_point, string details)
{
    say(entry_point, strcat(place(self), " ", self.netname, " ", details));
}

void on_spawn()
{
    precache_model("progs/thing.mdl");
    precache_sound("beep.wav");
    precache_vwep_model("progs/vwplayer.mdl");
    precache_vwep_model("-");
    precache_vwep_model("progs/w_shot.mdl");
    precache_vwep_model("progs/w_shot.mdl");
    precache_vwep_model("-");
    precache_vwep_model("progs/w_rock.mdl");
    ambientsound('1.06 -2.3 30', "beep.wav", 0.7, 3);
    ambientsound('0 0 0', "missing.wav", 1, 1);
    lightstyle(0, "m");
    WriteByte(MSG_INIT, 32);  // a CD track
    WriteByte(MSG_INIT, 5);
    say("first slot", nextent(world).netname);
}

void on_frame(float frame) {}

void glass()
{
    setmodel(self, "progs/thing.mdl");
    setorigin(self, self.origin);
    if (self.frame)
        makestatic(self);
}

void write_point(float to, vector point)
{
    WriteCoord(to, point_x);
    WriteCoord(to, point_y);
    WriteCoord(to, point_z);
}

void prints()
{
    for (float level = 0; level < 4; level++) {
        bprint(level, "to ", "all", "\n");
        sprint(self, level, "to \xef\xee\xe5 %s", "\n");
    }
    sprint(world, 2, "to nobody\n");
    centerprint(self, "in the ", "middle");
    centerprint(self, "");
    stuffcmd(self, "echo in ");
    stuffcmd(self, "pieces\necho and ");
    stuffcmd(self, "more\n");
    stuffcmd(self, "disconnect");
    stuffcmd(self, "\n");
    lightstyle(63, "abc");
    lightstyle(5, "");
    logfrag(self, self);
    logfrag(self, world);
}

void raw_messages()
{
    WriteByte(MSG_ALL, 31);  // the finale
    WriteString(MSG_ALL, "The end");
    msg_entity = self;
    WriteChar(MSG_ONE, 10);  // the view's angles
    WriteAngle(MSG_ONE, -0.703125);
    WriteAngle(MSG_ONE, 450.7);
    WriteAngle(MSG_ONE, 1e20);
    WriteByte(MSG_ONE, 256 + 38.9);  // a statistic
    WriteByte(MSG_ONE, 11);
    WriteLong(MSG_ONE, -70000.9);
    WriteByte(MSG_ONE, 14);  // a score
    WriteByte(MSG_ONE, 9);
    WriteShort(MSG_ONE, 70000);
    WriteByte(MSG_ONE, 19);  // damage
    WriteShort(MSG_ONE, -2);
    write_point(MSG_ONE, '-0.0625 5000 1e20');
}

void effects()
{
    WriteByte(MSG_MULTICAST, SVC_TEMPENTITY);
    WriteByte(MSG_MULTICAST, TE_LIGHTNING2);
    WriteEntity(MSG_MULTICAST, self);
    write_point(MSG_MULTICAST, '1.06 -2.3 30');
    write_point(MSG_MULTICAST, self.origin);
    multicast(self.origin, MULTICAST_PVS);
    sound(self, CHAN_VOICE, "beep.wav", 0.5, ATTN_IDLE);
    sound(world, 7, "beep.wav", 1.003, 3.99);
    sound(self, 0, "missing.wav", 1, 1);
    particle('1 0 30', '0 0 1', 73, 20);
    particle('2 0 30', '0 0 1', 225, 20);
    particle('3 0 30', '0 0 1', 0, 255);
    particle('4 0 30', '0 0 1', 70, 20);
    particle('5 0 30', '0 0 1', 0, 255, TE_GUNSHOT, 9);
    particle('6 0 30', '0 0 1', 73, 20, TE_GUNSHOT);
    particle('7 0 30', '0 0 1', 73, 20, TE_TELEPORT, 1);
    self.weaponmodel = "progs/thing.mdl";
}

void broadcast()
{
    WriteByte(MSG_BROADCAST, SVC_TEMPENTITY);
    WriteByte(MSG_BROADCAST, TE_EXPLOSION);
    write_point(MSG_BROADCAST, '8 0 30');
}

void say_info(entity client, string key) { say(key, infokey(client, key)); }

// The first slots, whoever is in them.
void slots()
{
    entity client = world;
    for (float n = 0; n < 3; n++) {
        client = nextent(client);
        say("slot", client.netname);
        say_info(client, "name");
        say_info(client, "*userid");
        say_info(client, "*spectator");
        say_info(client, "*VIP");
        say_info(client, "*state");
        say_info(client, "netname");
        say_info(client, "missing");
        if (client.netname != "")
            sprint(client, 2, "to a slot\n");
    }
    for (client = findradius('0 0 0', 900); client; client = client.chain)
        say("near", client.netname);
}

void PlayerPreThink()
{
    if (self.impulse)
        report("PlayerPreThink", ftos(self.impulse));
}

void PlayerPostThink()
{
    float part = self.impulse;
    self.impulse = 0;
    switch (part) {
    case 0: return;
    case 1: prints(); break;
    case 2: raw_messages(); break;
    case 3: effects(); break;
    case 4: broadcast(); break;
    case 5: slots(); break;
    case 6: self.netname = "assigned"; break;
    case 7: self.health = 100 - self.health; break;
    case 8: may_pause = TRUE; break;
    case 9: setpause(TRUE); setpause(FALSE); break;
    }
    sprint(self, 2, "did ", ftos(part), "\n");
}

void SetNewParms() { say("SetNewParms", ""); parm1 = 1; }
void SetChangeParms() { setspawnparms(self); report("SetChangeParms", ftos(parm1++)); }
void ClientKill() { report("ClientKill", ""); }
void ClientDisconnect() { report("ClientDisconnect", ""); }
void SpectatorConnect() { report("SpectatorConnect", vtos(self.origin)); }
void SpectatorDisconnect() { report("SpectatorDisconnect", ""); }

// mvdsv passes ClientConnect an argument, which the system's header does not declare.
void connect(float vip_level) { report("ClientConnect", strcat(ftos(parm1), " ", ftos(vip_level))); }
var void() ClientConnect = (void())connect;

void SpectatorThink()
{
    if (self.impulse)
        report("SpectatorThink", "");
    PlayerPostThink();
}

void PutClientInServer()
{
    report("PutClientInServer", ftos(self.colormap));
    self.health = 100;
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_WALK;
    setmodel(self, "progs/player.mdl");
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(self, [self.colormap * 100, 100, 24.03125]);
}

float GE_ClientCommand(string word, string rest)
{
    report("GE_ClientCommand", word);
    say("rest", rest);
    return word == "wave" || rest == "taken";
}

// mvdsv calls this only in a mod that lacks the one above.
float UserCmd(string word)
{
    report("UserCmd", word);
    return word == "wave";
}

float ChatMessage(string text, float to_team)
{
    report("ChatMessage", strcat(text, " ", ftos(to_team)));
    return text == "secret";
}

void UserInfo_Changed(string key, string old, string new)
{
    // No module is told of the keys that the engine sets by itself.
    if (key == "*auth" || key == "*flag")
        return;
    report("UserInfo_Changed", key);
    say("old", old);
    say("new", new);
}

float GE_ShouldPause(float pause)
{
    report("GE_ShouldPause", ftos(pause));
    return may_pause;
}

void GE_PausedTic(float seconds)
{
    if (!was_paused++)
        say_truth("GE_PausedTic", seconds >= 0);
}
