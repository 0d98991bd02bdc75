//! What slow builtins take from the budget, so that a runaway loop around one ends in seconds too.
//!
//! The unit is a call of an empty function. Long strings are paid for where they are read or made.

/// Builtins, their price, and what each 16 entities add to it.
const PRICES: &[(&str, Price)] = &[
    (
        "cvar cvar_set cvar_string infokey infokeyf pointcontents setmodel setorigin setsize",
        flat(5),
    ),
    ("checkbottom checkpvs droptofloor movetogoal tracebox traceline walkmove", flat(20)),
    ("ambientsound multicast particle sound spawn", flat(20)),
    ("centerprint forceinfokey lightstyle localcmd sprint stuffcmd", flat(50)),
    ("calltimeofday ex_centerprint ex_sprint setpause", flat(50)),
    ("bprint clientcommand dprint ex_bprint logfrag print", flat(200)),
    ("eprint fputs write", flat(500)),
    ("fopen open whichpack", flat(5000)),
    ("search_begin", flat(100_000)),
    (
        "aim findchain findchainflags findchainfloat findradius touchtriggers",
        Price { flat: 0, per_16: 4 },
    ),
    ("coredump", Price { flat: 0, per_16: 8000 }),
];

/// What a temporary entity costs.
pub const EFFECT: u64 = 20;

#[derive(Clone, Copy)]
pub struct Price {
    flat: u64,
    per_16: u64,
}

const fn flat(flat: u64) -> Price {
    Price { flat, per_16: 0 }
}

impl Price {
    pub fn of(builtin: &str) -> Option<Price> {
        let row = PRICES.iter().find(|(names, _)| names.split(' ').any(|name| name == builtin));
        row.map(|&(_, price)| price)
    }

    #[inline]
    pub fn with_entities(self, count: u32) -> u64 {
        self.flat + self.per_16 * u64::from(count.div_ceil(16))
    }
}
