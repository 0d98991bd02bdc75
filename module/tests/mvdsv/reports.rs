//! The program in `tests/reports` that needs a real floor and real triggers.

use anyhow::Result;
use multiprogs_compiler::{Memory, Optimisation, Options, compile_text};
use multiprogs_harness::{Runner, Test, eventually, tests};

use crate::support::folder_with_maps;

pub const TESTS: &[Test] = tests![an_addon_carries_on_after_a_builtin_has_run_the_mod];

const SYSTEM_DEFS: &str = "#define QUAKEWORLD\n#include \"quake/system.qh\"\n";
const ENTRY_POINTS: &str = "void main() {} void StartFrame() {} void SetNewParms() {}";

fn an_addon_carries_on_after_a_builtin_has_run_the_mod() -> Result<()> {
    let main = [ENTRY_POINTS, include_str!("../../../tests/reports/reentry/main.qc")].concat();
    let addon = include_str!("../../../tests/reports/reentry/addon.qc");
    let expected: Vec<_> = include_str!("../../../tests/reports/reentry.txt").lines().collect();
    for optimisation in [Optimisation::None, Optimisation::Speed, Optimisation::Size] {
        let headers = Memory(multiprogs_progs::HEADERS);
        let options = Options { optimisation, headers, ..Options::default() };
        let folder = folder_with_maps()?;
        for (name, source) in [("qwprogs.dat", main.as_str()), ("addon.dat", addon)] {
            let build = compile_text("reentry.qc", [SYSTEM_DEFS, source].concat(), &options);
            folder.add(name, build.into_progs()?.to_bytes(name)?)?;
        }
        let server = folder.serve(Runner::Module, "room", "developer 1\nset addon0 addon.dat")?;
        let log = eventually("the addon's last line", || {
            Ok(Some(server.log()?).filter(|log| log.contains("addon: after")))
        })?;
        let reported = |line: &str| expected.iter().copied().find(|text| line.ends_with(text));
        assert_eq!(log.lines().filter_map(reported).collect::<Vec<_>>(), expected, "{log}");
    }
    Ok(())
}
