//! The game module inside a real mvdsv, as its owner and a client see it.

mod addons;
mod bots;
mod console;
mod extensions;
mod files;
mod guards;
mod hostile;
mod misbehaving;
mod netquake;
mod parity;
mod players;
mod quakeworld;
mod reports;
mod starting;
mod support;

use std::process::ExitCode;

fn main() -> ExitCode {
    let tests = [
        starting::TESTS,
        parity::TESTS,
        quakeworld::TESTS,
        netquake::TESTS,
        extensions::TESTS,
        addons::TESTS,
        bots::TESTS,
        players::TESTS,
        files::TESTS,
        guards::TESTS,
        console::TESTS,
        hostile::TESTS,
        misbehaving::TESTS,
        reports::TESTS,
    ];
    multiprogs_harness::run_tests(multiprogs_harness::MVDSV, &tests.concat())
}
