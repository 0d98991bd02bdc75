//! The ways of running QuakeC that are compared. All but the engines are settings of the fast one.

use multiprogs_vm::{Config, EngineKind, Techniques};

use crate::options::engine_name;

/// Each is added to all those before it.
const STEPS: [(&str, Techniques); 9] = [
    ("decoded loop", Techniques::empty()),
    ("tail calls", Techniques::TAIL_CALLS),
    ("+ constants", Techniques::CONSTANTS),
    ("+ propagation", Techniques::PROPAGATION),
    ("+ inlining", Techniques::INLINING),
    ("+ operand modes", Techniques::OPERAND_MODES),
    ("+ fusion", Techniques::FUSION),
    ("+ loop inversion", Techniques::LOOP_INVERSION),
    ("+ superinstructions", Techniques::SUPERINSTRUCTIONS),
];

pub struct Strategy {
    pub name: String,
    engine: EngineKind,
    techniques: Techniques,
}

impl Strategy {
    /// Slowest first, starting with the reference.
    pub fn all() -> Vec<Strategy> {
        let mut all = Vec::new();
        for &engine in EngineKind::ALL {
            if engine != EngineKind::Fast {
                all.push(Strategy {
                    name: engine_name(engine),
                    engine,
                    techniques: Techniques::all(),
                });
                continue;
            }
            let mut techniques = Techniques::empty();
            for (name, added) in STEPS {
                techniques |= added;
                all.push(Strategy { name: name.to_owned(), engine, techniques });
            }
        }
        all
    }

    pub fn apply(&self, config: Config) -> Config {
        Config { engine: self.engine, techniques: self.techniques, ..config }
    }
}

#[test]
fn the_last_step_is_the_default_engine() {
    assert_eq!(Techniques::from_iter(STEPS.map(|(_, added)| added)), Config::default().techniques);
}
