//! The module on a real ioquake3 server.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use multiprogs_compiler::{Memory, Options, compile_text};
use multiprogs_harness::quake3::{Folder, IOQUAKE3, Ioquake3};
use multiprogs_harness::{run_tests, tests};

const ENTITIES: &str = r#"{ "classname" "worldspawn" "message" "An empty place" }"#;
const GREETER: Option<&str> = Some("q3greeter.dat:dll_entry");

fn main() -> ExitCode {
    run_tests(
        IOQUAKE3,
        tests![
            hello_world_greets_with_an_error,
            a_bad_entry_point_says_what_to_set,
            an_addon_hooks_the_handler_and_a_command,
            a_faulty_addon_is_switched_off,
            a_client_joins_or_is_refused,
            traps_convert_their_arguments_and_results,
            console_commands_run_in_order_once_the_handler_returns,
            misused_traps_are_quakec_errors,
            the_handler_can_be_replaced,
            maps_restart_and_follow_an_error,
            an_error_in_a_nested_call_waits_for_the_outermost,
        ],
    )
}

fn compile(name: &str, source: &str) -> Result<Vec<u8>> {
    let options = Options { headers: Memory(multiprogs_progs::HEADERS), ..Options::default() };
    Ok(compile_text(name, source, &options).into_progs()?.to_bytes(name)?)
}

fn game() -> Result<Folder> {
    let folder = Folder::new(ENTITIES)?;
    for progs in multiprogs_progs::PROGS.iter().filter(|progs| progs.name.starts_with("q3")) {
        folder.add(progs.name, progs.dat)?;
    }
    folder.add("probe.dat", compile("probe.qc", include_str!("probe.qc"))?)?;
    folder.add("notes.txt", "one two")?;
    Ok(folder)
}

fn probe() -> Result<Ioquake3> {
    game()?.serve(Some("probe.dat:entry"), &[])
}

/// Checks that the texts appear in this order.
fn expect(log: &str, texts: &[&str]) -> Result<()> {
    let mut rest = log;
    for text in texts {
        let found = rest.split_once(text);
        ensure!(found.is_some(), "{text:?} is missing or out of order in:\n{log}");
        rest = found.unwrap_or_default().1;
    }
    Ok(())
}

fn check(server: &Ioquake3, command: &str, texts: &[&str]) -> Result<()> {
    expect(&server.console(command)?, texts)
}

fn hello_world_greets_with_an_error() -> Result<()> {
    let server = game()?.serve(Some("q3hello.dat:dll_entry"), &[])?;
    let version = format!("dll_entry() called by multiprogs {}", env!("CARGO_PKG_VERSION"));
    let texts = [&*version, "init_game(level_time=0", "restart=0)", "ERROR: Hello, Quake 3!\n"];
    expect(&server.log()?, &texts)
}

fn a_bad_entry_point_says_what_to_set() -> Result<()> {
    let server = game()?.serve(None, &[])?;
    expect(&server.log()?, &["ERROR: there is no entry", "MULTIPROGS_ENTRYPOINT", "multiprogs_e"])?;
    for (setting, problem) in [
        ("probe.dat", "the entry point is probe.dat."),
        ("absent.dat:entry", "absent.dat: no such file."),
        ("notes.txt:entry", "notes.txt"),
        ("probe.dat:entyr", "did you mean entry?"),
        ("probe.dat:no_handler", "no_handler returns no function."),
    ] {
        let command = format!("set multiprogs_entrypoint {setting}\n{}", new_map());
        check(&server, &command, &["ERROR: ", problem, "Set multiprogs_entrypoint to file.dat:"])?;
    }
    server.console(&format!("set multiprogs_entrypoint q3greeter.dat:dll_entry\n{}", new_map()))?;
    check(&server, "greet", &["Hello, world!"])
}

/// The engine exits on several errors within 100 ms of each other, so this waits a few frames.
fn new_map() -> &'static str {
    "wait 8\nmap void"
}

fn an_addon_hooks_the_handler_and_a_command() -> Result<()> {
    let server = game()?.serve(GREETER, &[("addon3", "absent.dat"), ("addon15", "q3shout.dat")])?;
    expect(&server.log()?, &["runs q3greeter.dat, q3shout.dat", "absent.dat: no such file"])?;
    check(&server, "greet Ranger", &["HELLO, RANGER!"])?;
    check(&server, "shout\ngreeting Welcome\ngreet", &["shouting is off", "Welcome, world!"])?;
    expect(&server.rcon("greet Visor")?, &["Welcome, Visor!"])
}

fn a_faulty_addon_is_switched_off() -> Result<()> {
    let addon = r#"
        #include "quake3.qh"
        var float(float command) old;
        float broken(float command) {
            if (command == GAME_CONSOLE_COMMAND) syscall(99);
            return old(command);
        }
        void init(float previous) { old = hookfunction("vm_main", broken); }"#;
    let folder = game()?;
    folder.add("broken.dat", compile("broken.qc", addon)?)?;
    let server = folder.serve(GREETER, &[("addon0", "broken.dat")])?;
    check(&server, "greet", &["Hello, world!", "broken.dat: switched off", "in broken"])?;
    check(&server, "greet again", &["Hello, again!"])
}

fn a_client_joins_or_is_refused() -> Result<()> {
    let server = game()?.serve(GREETER, &[])?;
    let refusal = server.connect("").err().map(|error| error.to_string()).unwrap_or_default();
    expect(&refusal, &["Please choose a name."])?;
    server.connect("Sarge")?.ask_for_game_state()?;
    expect(&server.query("getstatus")?, &[r"\greeting\Hello", "\"Sarge\""])?;
    check(&server, "map void", &["Hello, Sarge!"])?;
    expect(&server.query("getstatus")?, &["\"Sarge\""])
}

fn traps_convert_their_arguments_and_results() -> Result<()> {
    let server = probe()?;
    let refusal = server.connect("odd").err().map(|error| error.to_string()).unwrap_or_default();
    expect(&refusal, &["The game refused you."])?;
    let _client = server.connect("Sarge")?;
    for (command, answer) in [
        ("words a \"b c\"", "<3|a|b c|>"),
        ("say_long", &format!("<{}>", "%s".repeat(5000))),
        ("clock", "<1>"),
        ("put_cvar mine \"12.5 up\"\nget_cvar mine", "<12.5 up|12>"),
        ("get_cvar rconPassword", "<|0>"),
        ("set next \"sv_hostname new\"\ntype \"vstr next\"\nget_cvar sv_hostname", "<new|0>"),
        ("get_cvar unset", "<|0>"),
        ("config \"some text\"", "<some text>"),
        ("map_name", "<void>"),
        ("rename Major", r"<\name\Major>"),
        ("announce", "broadcast: print \"to all\""),
        ("read notes.txt", "<one| two|>"),
        ("read absent.txt", "<no file>"),
        ("read ../game/notes.txt", "<no file>"),
        ("entities", "<{|classname|worldspawn|message|An empty place|}|>"),
    ] {
        check(&server, command, &[answer])?;
    }
    expect(&server.query("getstatus")?, &["\"Major\""])
}

fn console_commands_run_in_order_once_the_handler_returns() -> Result<()> {
    let server = probe()?;
    server.type_line("queue")?;
    expect(&server.wait_for("fourth")?, &["first", "second", "third", "fourth"])?;
    check(&server, "map_now", &["<shutdown|0>", "<init|0|0>"])
}

fn misused_traps_are_quakec_errors() -> Result<()> {
    let server = probe()?;
    for (how, message) in [
        ("number 15", "syscall: 15 is not the number of a trap that scripts can use"),
        ("number -1", "syscall: -1 is not the number"),
        ("count", "G_CVAR_SET: it takes 2 arguments after its number, not 1"),
        ("string", "G_PRINT: argument 1 is not a string"),
        ("fraction", "G_ARGV: argument 1 must be a whole number, not 0.5"),
        ("client", "G_GET_USERINFO: argument 1 must be from 0 to 7, not 8"),
        ("configstring", "G_SET_CONFIGSTRING: argument 1 must be from 0 to 1023, not 1024"),
        ("handle", "G_FS_READ: the script has no file open as 5"),
        ("write", "G_FS_FOPEN_FILE: argument 2 must be 0, not 1"),
        ("when", "G_SEND_CONSOLE_COMMAND: argument 1 must be from 0 to 2, not 3"),
        ("cvar FS_HomePath", "G_CVAR_SET: QuakeC may not set FS_HomePath"),
        ("cvar rconPassword", "G_CVAR_SET: QuakeC may not set rconPassword"),
        ("quote", "G_CVAR_SET: the value of x has a quote"),
        ("read server.cfg", "G_FS_FOPEN_FILE: QuakeC may not read server.cfg"),
        ("type \"echo; setenv A b\"", "QuakeC may not give the command setenv"),
        ("type \"sv_banFile x\"", "QuakeC may not set sv_banFile"),
        ("type \"vstr sv_hostname\"", "QuakeC may not give the command noname"),
        ("cvar sv_maxclients", "G_CVAR_SET: sv_maxclients is the engine's"),
        ("long", "G_SEND_SERVER_COMMAND: argument 2 has 1023 bytes, and 1022 is the most"),
        ("argument", "vmMain has arguments 0 to 11, not 12"),
        ("handler", "set_vmmain: the handler is not a function"),
        // Twice, which the engine's handles last for only if the first lot was closed.
        ("files", "G_FS_FOPEN_FILE: 32 files are open already"),
        ("files", "G_FS_FOPEN_FILE: 32 files are open already"),
        ("cvars", "G_CVAR_SET: the script has set too many cvars"),
        ("configstrings", "G_SET_CONFIGSTRING: configstrings hold 16000 bytes in all"),
    ] {
        let texts = ["in misuse (probe.dat", "ERROR: ", message, "<init|0|0>"];
        check(&server, &format!("misuse {how}\n{}", new_map()), &texts)?;
    }
    Ok(())
}

fn the_handler_can_be_replaced() -> Result<()> {
    check(&probe()?, "swap\nclock\nclock", &["<second>", "<1>"])
}

fn maps_restart_and_follow_an_error() -> Result<()> {
    let server = probe()?;
    check(&server, "map_restart 0", &["<shutdown|1>", "<init|1|1>"])?;
    check(&server, "map void", &["<shutdown|0>", "<init|0|0>"])?;
    server.type_line("fail_on 8")?;
    expect(
        &server.wait_for("unloading qagame")?,
        &["ERROR: failed as asked: 100%s", "<shutdown|0>"],
    )?;
    check(&server, "map void\nclock", &["<init|0|0>", "<1>"])?;
    // An error in GAME_SHUTDOWN is only logged.
    check(
        &server,
        "fail_on 1\nmap void\nclock",
        &["multiprogs: failed as asked", "<init|0|0>", "<1>"],
    )
}

fn an_error_in_a_nested_call_waits_for_the_outermost() -> Result<()> {
    let server = probe()?;
    server.console("developer 1\nfail_on 5")?;
    server.connect("Sarge")?.ask_for_game_state()?;
    server.wait_for("to CS_PRIMED for Sarge")?;
    // Too many commands make the engine drop the client from inside the trap.
    check(
        &server,
        "flood",
        &["multiprogs: failed as asked", "<flooded>", "ERROR: failed as asked"],
    )?;
    check(&server, "map void\nclock", &["<init|0|0>", "<1>"])
}
