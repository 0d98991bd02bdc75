//! The `syscall` builtin: the table of traps that a script may use, and the checks on its arguments.
//!
//! A script passes numbers and strings, never a pointer. Where a trap fills a buffer, the script
//! leaves that argument out and gets the text as the result.

use multiprogs_vm::{Call, Fault, Str, Text, Value, Variant};

use super::server::Server;
use super::traps::{BIG_STRING_SIZE, Bytes, Queue, STRING_SIZE, Trap};

#[derive(Clone, Copy)]
enum Parameter {
    /// A whole number from the first to the second.
    Number(i32, i32),
    /// A client's slot, from this number up.
    Client(i32),
    /// A string of fewer bytes than this.
    Text(usize),
}

const ANY_TEXT: Parameter = Parameter::Text(usize::MAX);
const LINE: Parameter = Parameter::Text(STRING_SIZE);
const COUNT: Parameter = Parameter::Number(0, i32::MAX);
const CLIENT: Parameter = Parameter::Client(0);
const CONFIGSTRING: Parameter = Parameter::Number(0, 1023);
/// From `CVAR_ARCHIVE` to `CVAR_NORESTART`. The higher bits are the engine's own.
const CVAR_FLAGS: Parameter = Parameter::Number(0, 0x7ff);
const FS_READ: Parameter = Parameter::Number(0, 0);

/// The arguments of a call that fits its signature, each at its place in the array of its kind.
#[derive(Default)]
struct Checked {
    numbers: [i32; 3],
    texts: [Option<Text>; 3],
}

impl Checked {
    fn text(&self, index: usize) -> &Text {
        self.texts[index].as_ref().expect("the signature has a string here")
    }
}

enum Reply {
    Number(i32),
    /// `None` is the null string.
    Text(Option<Bytes>),
    /// The script asks to end the game with this message.
    Error(String),
}

impl From<()> for Reply {
    fn from((): ()) -> Reply {
        Reply::Number(0)
    }
}

impl From<i32> for Reply {
    fn from(number: i32) -> Reply {
        Reply::Number(number)
    }
}

impl From<Bytes> for Reply {
    fn from(text: Bytes) -> Reply {
        Reply::Text(Some(text))
    }
}

struct Signature {
    /// As the engine's header and ours have it.
    name: &'static str,
    parameters: &'static [Parameter],
    run: fn(&Server, &Checked) -> Result<Reply, String>,
}

macro_rules! signatures {
    (|$server:ident, $args:ident| $($trap:ident $name:ident($($kind:expr),*) => $run:expr;)*) => {
        #[inline]
        fn signature(number: i32) -> Option<&'static Signature> {
            $(if number == Trap::$trap as i32 {
                return Some(&Signature {
                    name: stringify!($name),
                    parameters: &[$($kind),*],
                    #[allow(unused_variables, reason = "some traps have no arguments")]
                    run: |$server, $args| Ok($run).map(Reply::from),
                });
            })*
            None
        }
    };
}

signatures! { |server, args|
    Print G_PRINT(ANY_TEXT) => server.traps.print(args.text(0));
    Error G_ERROR(ANY_TEXT) => Reply::Error(args.text(0).to_string());
    Milliseconds G_MILLISECONDS() => server.traps.milliseconds();
    RealTime G_REAL_TIME() => server.traps.unix_time();

    RegisterCvar G_CVAR_REGISTER(LINE, LINE, CVAR_FLAGS) => {
        let (name, default) = (args.text(0), args.text(1));
        server.claim_cvar(name, default)?;
        server.traps.register_cvar(name.as_c_str(), default.as_c_str(), args.numbers[2])
    };
    SetCvar G_CVAR_SET(LINE, LINE) => {
        server.claim_cvar(args.text(0), args.text(1))?;
        server.traps.set_cvar(args.text(0).as_c_str(), args.text(1).as_c_str())
    };
    CvarInteger G_CVAR_VARIABLE_INTEGER_VALUE(LINE) =>
        server.traps.cvar_integer(server.readable(args.text(0)));
    CvarString G_CVAR_VARIABLE_STRING_BUFFER(LINE) =>
        server.traps.cvar_string(server.readable(args.text(0)));

    ArgumentCount G_ARGC() => server.traps.argument_count();
    Argument G_ARGV(COUNT) => server.traps.argument(args.numbers[0]);
    ConsoleCommand G_SEND_CONSOLE_COMMAND(Parameter::Number(0, 2), ANY_TEXT) =>
        match (args.numbers[0], server.vetted(args.text(1))?) {
            (0, commands) => server.run_first(commands.as_bytes())?,
            (1, commands) => server.traps.console_command(Queue::Front, &commands),
            (_, commands) => server.traps.console_command(Queue::Back, &commands),
        };
    // The engine would drop a longer command without a word.
    ServerCommand G_SEND_SERVER_COMMAND(Parameter::Client(-1), Parameter::Text(STRING_SIZE - 1)) =>
        server.traps.server_command(args.numbers[0], args.text(1).as_c_str());

    SetConfigstring G_SET_CONFIGSTRING(CONFIGSTRING, Parameter::Text(BIG_STRING_SIZE)) =>
        server.set_configstring(args.numbers[0], args.text(1))?;
    Configstring G_GET_CONFIGSTRING(CONFIGSTRING) => server.traps.configstring(args.numbers[0]);
    Userinfo G_GET_USERINFO(CLIENT) => server.traps.userinfo(args.numbers[0]);
    SetUserinfo G_SET_USERINFO(CLIENT, LINE) =>
        server.traps.set_userinfo(args.numbers[0], args.text(1).as_c_str());
    Serverinfo G_GET_SERVERINFO() => server.traps.serverinfo();

    OpenFile G_FS_FOPEN_FILE(LINE, FS_READ) => server.open(args.text(0))?;
    ReadFile G_FS_READ(COUNT, COUNT) =>
        Bytes::from_vec(server.read(args.numbers[1], args.numbers[0] as usize)?);
    CloseFile G_FS_FCLOSE_FILE(COUNT) => server.close(args.numbers[0])?;
    EntityToken G_GET_ENTITY_TOKEN() => Reply::Text(server.traps.entity_token());
}

/// Makes the trap that the first argument names. `convert` gives a numeric result its type.
pub fn syscall<T: Value>(
    server: &Server,
    call: &Call,
    convert: impl Fn(i32) -> T,
) -> Result<Variant, Fault> {
    let signature = whole_number(call.arg(0)).ok().filter(|_| call.count() > 0).and_then(signature);
    let signature = signature.ok_or_else(|| {
        let number = whole_number(call.arg(0)).map_or_else(|x| x.to_string(), |n| n.to_string());
        Fault::host(format!("syscall: {number} is not the number of a trap that scripts can use"))
    })?;
    let mut args = Checked::default();
    let reply =
        signature.check(server, call, &mut args).and_then(|()| (signature.run)(server, &args));
    match reply.map_err(|reason| Fault::host(format!("{}: {reason}", signature.name)))? {
        Reply::Number(number) => Ok(Variant::new(convert(number))),
        Reply::Text(Some(ref text)) => call.vm().string(text).map(Variant::new),
        Reply::Text(None) => Ok(Variant::new(Str::NULL)),
        Reply::Error(message) => Err(Fault::host(message)),
    }
}

impl Signature {
    #[inline]
    fn check(&self, server: &Server, call: &Call, checked: &mut Checked) -> Result<(), String> {
        let (wanted, given) = (self.parameters.len(), call.count() - 1);
        if given != wanted {
            return Err(format!("it takes {wanted} arguments after its number, not {given}"));
        }
        for (index, parameter) in self.parameters.iter().enumerate() {
            let value: Variant = call.arg(index + 1);
            let number = &mut checked.numbers[index];
            let stored = match *parameter {
                Parameter::Number(low, high) => within(value, low, high).map(|n| *number = n),
                Parameter::Client(low) => {
                    within(value, low, server.client_slots - 1).map(|n| *number = n)
                }
                Parameter::Text(size) => {
                    text(call, value, size).map(|text| checked.texts[index] = Some(text))
                }
            };
            stored.map_err(|problem| format!("argument {} {problem}", index + 1))?;
        }
        Ok(())
    }
}

fn text(call: &Call, value: Variant, size: usize) -> Result<Text, String> {
    match call.vm().checked_text(value.get()) {
        Some(text) if text.len() < size => Ok(text),
        Some(text) => Err(format!("has {} bytes, and {} is the most", text.len(), size - 1)),
        None => Err("is not a string".to_owned()),
    }
}

#[inline]
fn within(value: Variant, low: i32, high: i32) -> Result<i32, String> {
    match whole_number(value) {
        Ok(number) if (low..=high).contains(&number) => Ok(number),
        Ok(number) if low == high => Err(format!("must be {low}, not {number}")),
        Ok(number) => Err(format!("must be from {low} to {high}, not {number}")),
        Err(float) => Err(format!("must be a whole number, not {float}")),
    }
}

/// A variadic argument has no type. But no int below 2^23 in size is a normal float, so both can
/// be taken. The error is the float that is no whole number.
#[inline]
fn whole_number(value: Variant) -> Result<i32, f32> {
    match value.get::<f32>() {
        0.0 => Ok(0),
        float if !float.is_normal() => Ok(value.get()),
        float if float as i32 as f32 == float => Ok(float as i32),
        float => Err(float),
    }
}

#[test]
fn whole_numbers_come_as_floats_or_ints() {
    for number in [0, 1, -1, 63, 8_000_000] {
        assert_eq!(whole_number(Variant::new(number)), Ok(number));
        assert_eq!(whole_number(Variant::new(number as f32)), Ok(number));
    }
    assert_eq!(whole_number(Variant::new(-0.0)), Ok(0));
    assert_eq!(whole_number(Variant::new(1.5)), Err(1.5));
    assert_eq!(whole_number(Variant::new(1e10)), Err(1e10));
}
