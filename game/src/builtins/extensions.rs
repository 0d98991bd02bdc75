//! The names that `checkextension` says yes to, and the builtins that are only there to be called.

use multiprogs_vm::{Family, Text, Vm};

use super::table::Table;
use crate::Game;

/// Those of which every part works, in both games and on every engine.
const EXTENSIONS: &[&str] = &[
    "DP_QC_ASINACOSATANATAN2TAN",
    "DP_QC_COPYENTITY",
    "DP_QC_CVAR_STRING",
    "DP_QC_EDICT_NUM",
    "DP_QC_ENTITYDATA",
    "DP_QC_ETOS",
    "DP_QC_FINDCHAIN",
    "DP_QC_FINDCHAIN_TOFIELD",
    "DP_QC_FINDCHAINFLAGS",
    "DP_QC_FINDCHAINFLOAT",
    "DP_QC_FINDFLAGS",
    "DP_QC_FINDFLOAT",
    "DP_QC_GETSURFACE",
    "DP_QC_MINMAXBOUND",
    "DP_QC_MULTIPLETEMPSTRINGS",
    "DP_QC_NUM_FOR_EDICT",
    "DP_QC_RANDOMVEC",
    "DP_QC_SINCOSSQRTPOW",
    "DP_QC_SPRINTF",
    "DP_QC_STRFTIME",
    "DP_QC_STRINGBUFFERS",
    "DP_QC_STRINGCOLORFUNCTIONS",
    "DP_QC_STRING_CASE_FUNCTIONS",
    "DP_QC_TOKENIZEBYSEPARATOR",
    "DP_QC_TRACEBOX",
    "DP_QC_UNLIMITEDTEMPSTRINGS",
    "DP_QC_VECTOANGLES_WITH_ROLL",
    "DP_REGISTERCVAR",
    "DP_SV_BOTCLIENT",
    "DP_SV_DROPCLIENT",
    "DP_SV_PRINT",
    "DP_SV_SETCOLOR",
    "DP_TE_STANDARDEFFECTBUILTINS",
    "EXT_BITSHIFT",
    "FRIK_FILE",
    "FTE_CALLTIMEOFDAY",
    "FTE_FORCEINFOKEY",
    "FTE_MULTIPROGS",
    "FTE_QC_CHECKPVS",
    "FTE_QC_CROSSPRODUCT",
    "FTE_QC_INTCONV",
    "FTE_STRINGS",
    "KRIMZON_SV_PARSECLIENTCOMMAND",
    "QSG_CVARSTRING",
    "ZQ_CLIENTCOMMAND",
    "ZQ_QC_STRINGS",
];

/// Those of mvdsv's whose numbers mean other things in NetQuake.
const QUAKEWORLD_EXTENSIONS: &[&str] = &["ZQ_QC_TOKENIZE"];

/// They send numbers to the QuakeC that other engines' clients run. Mods call them without asking.
const IDLE: [(u32, &str); 3] = [(232, "clientstat"), (233, "globalstat"), (234, "pointerstat")];

pub fn define(table: &Table) {
    for (number, name) in IDLE {
        table.vm.define(number, name, |_: &Vm| ());
    }
    let own = if table.family == Family::QuakeWorld { QUAKEWORLD_EXTENSIONS } else { &[] };
    table.define(99, "checkextension", move |game: &Game, name: Text| {
        let mut all = EXTENSIONS.iter().chain(own).chain(game.engine.extensions());
        all.any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
    });
}
