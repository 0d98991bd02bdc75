//! Who is touched first and who is hit in a tie. Neither may depend on how the index lists entities,
//! which changes with their size and their number.

mod common;

use common::{FAMILIES, Match, mod_of};
use multiprogs_sim::blueprint::Blueprint;

/// Makes four boxes whose tops are level, around a spot that is off the middle of the map.
const BOXES: &str = r#"
    #define SPOT '1300 1300 0'
    void say_name() { dprint(strcat("> ", self.netname, "\n")); }
    entity add(string name, float solidity, vector at, float radius) {
        entity e = spawn(); e.netname = name; e.solid = solidity; e.touch = say_name;
        setsize(e, [-radius, -radius, 0], [radius, radius, 32]); setorigin(e, at);
        return e;
    }
    void add_all(float solidity) {
        for (float i = 0; i < cvar("bystanders"); i += 1) add("far", solidity, [i * 16 - 1900, -1900, 0], 4);
        entity relinked = add("relinked", solidity, SPOT, 16);
        add("small", solidity, SPOT, 16);
        add("large", solidity, SPOT, 600);
        add("vast", solidity, SPOT, 1500);
        setorigin(relinked, SPOT);
    }"#;

/// Larger parts of the map come first, and within a part the oldest link.
fn check_order(worldspawn: &str) {
    let mut map = Blueprint::new("Hall");
    map.carve([[-2048, -2048, 0], [2048, 2048, 256]]);
    for family in FAMILIES {
        let progs = mod_of(family, &format!("{BOXES} void worldspawn() {{ {worldspawn} }}"));
        for bystanders in ["0", "20", "200"] {
            let mut game =
                Match::start(progs.clone(), map.compile(), &[("bystanders", bystanders)]);
            game.play(0.1);
            let expected = ["vast", "large", "small", "relinked"];
            assert_eq!(game.marked(), expected, "{family}, {bystanders} bystanders");
        }
    }
}

#[test]
fn triggers_are_touched_in_the_order_of_their_links() {
    check_order(
        r#"add_all(SOLID_TRIGGER);
        self = add("walker", SOLID_BBOX, SPOT + '0 0 8', 8); self.flags = FL_FLY; walkmove(0, 1);"#,
    );
}

#[test]
fn a_tie_in_a_trace_goes_by_the_order_of_links() {
    check_order(
        "add_all(SOLID_BBOX);
        for (float i = 0; i < 4; i += 1) {
            traceline(SPOT + '-300 -300 200', SPOT + '15 15 24', 0, spawn());
            self = trace_ent; say_name(); remove(self);
        }",
    );
}
