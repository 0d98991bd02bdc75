//! What other engines offer to QuakeC, where mvdsv has a part in it.

use anyhow::Result;
use multiprogs_dat::Family::{NetQuake, QuakeWorld};
use multiprogs_harness::quakeworld::Event;
use multiprogs_harness::{Runner, Test, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] = tests![
    netquakes_gravity_lights_and_effects_reach_a_client,
    infos_files_and_autocvars_come_from_the_server,
];

fn netquakes_gravity_lights_and_effects_reach_a_client() -> Result<()> {
    let source = r#"#include "library/builtins.qh"
        float EF_QUADLIGHT = 16;
        .float gravity;
        entity light, heavy;
        entity toss(float share) {
            entity e = spawn_thing('100 100 200');
            e.movetype = MOVETYPE_TOSS; e.gravity = share;
            return e;
        }
        void await_landing() {
            self.nextthink = time;
            if (!(heavy.flags & FL_ONGROUND)) return;
            self.nextthink = 0;
            sprint(self.owner, light.origin_z > 190 ? "still up\n" : "fell\n", "landed\n");
        }
        void on_impulse(float number) {
            light = toss(0.001); heavy = toss(0);
            entity watcher = spawn();
            watcher.owner = self; watcher.think = await_landing; watcher.nextthink = time;
            self.effects = EF_QUADLIGHT;
            te_teleport('0 0 30');
        }"#;
    let folder = small_mod(NetQuake, source)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    give_impulse(&mut client, 1)?;
    client.until_told("landed")?;
    assert_has!(client.view.printed(), "still up");
    assert_eq!(client.view.me().effects, 64);
    assert!(client.view.events.contains(&Event::TempEntity { kind: 11, origin: [0.0, 0.0, 30.0] }));
    assert_quiet(&server)
}

fn infos_files_and_autocvars_come_from_the_server() -> Result<()> {
    let source = r#"#include "library/builtins.qh"
        var float autocvar_speed = 5;
        void SV_ParseClientCommand(string line) { clientcommand(self, strreplace("darn", "dear", line)); }
        void SV_ChangeTeam(float colours) { setcolor(self, 4); tell("recoloured"); }
        void on_impulse(float number) {
            forceinfokey(self, "*admin", "1");
            forceinfokey(world, "rules", "none");
            tell(strcat("info ", infokey(self, "*admin"), serverkey("rules"), infokey(self, "bottomcolor")));
            float maps = search_begin("maps/*.bsp", TRUE, TRUE);
            tell(strcat("first ", search_getfilename(maps, 0), " of ", ftos(search_getsize(maps))));
            if (whichpack("maps/room.bsp")) if not (whichpack("missing")) tell("told apart");
            entity buried = spawn();
            setorigin(buried, '0 0 -999');
            tell(sprintf("seen %g %g at %g", checkpvs('9 9 9', self), checkpvs('9 9 9', buried), autocvar_speed));
        }"#;
    let folder = small_mod(QuakeWorld, source)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    client.command("say oh darn");
    client.command("setinfo bottomcolor 9");
    client.until_told("recoloured")?;
    server.console("speed 7")?;
    client.play(3)?;
    give_impulse(&mut client, 1)?;
    let told = client.view.printed();
    for line in ["tester: oh dear", "info 1none4", "maps/other.bsp of 2", "told apart", "1 0 at 7"]
    {
        assert_has!(told, line);
    }
    server.console("")?;
    assert_eq!(server.status()?.info["rules"], "none");
    assert_quiet(&server)
}
