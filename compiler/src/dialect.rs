//! The flags by which a source changes what its own code means.

bitflags::bitflags! {
    /// fteqcc's flags, as `-F` and `#pragma flag` set them. Each holds from the next declaration on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Dialect: u16 {
        /// `subscope`: a local ends with its block.
        const SUBSCOPE = 1;
        /// `iffloat`: a test of negative zero is false in version 6 too.
        const IF_FLOAT = 1 << 1;
        /// `ifstring`: a test of the empty string is false.
        const IF_STRING = 1 << 2;
        /// `assumeint`: a literal without a point is an int.
        const ASSUME_INT = 1 << 3;
        /// `assumevar`: an initialised global is meant to change.
        const ASSUME_VAR = 1 << 4;
        /// `cpriority`: operators have C's precedence.
        const C_PRIORITY = 1 << 5;
        /// `lax`: a value of the wrong type keeps its bits, with a warning.
        const LAX = 1 << 6;
        /// `rootconstructor`: a parent's constructor runs before its child's.
        const ROOT_CONSTRUCTOR = 1 << 7;
        /// `nullemptystr`: the literal `""` is the null string.
        const NULL_EMPTY_STRING = 1 << 8;
        /// `#pragma defaultstatic`: a global is `static` unless it is `nonstatic`.
        const DEFAULT_STATIC = 1 << 9;
        /// `#pragma nosave`: every global is `nosave`.
        const DEFAULT_NOSAVE = 1 << 10;
/// `#pragma noref`: every global is `noref`.
const DEFAULT_NOREF = 1 << 11;
    }
}

impl Dialect {
    /// The flag that fteqcc calls `name`.
    pub fn parse(name: &str) -> Option<Dialect> {
        Some(match name.to_ascii_lowercase().as_str() {
            "subscope" => Dialect::SUBSCOPE,
            "iffloat" => Dialect::IF_FLOAT,
            "ifstring" => Dialect::IF_STRING,
            "assumeint" => Dialect::ASSUME_INT,
            "assumevar" => Dialect::ASSUME_VAR,
            "cpriority" => Dialect::C_PRIORITY,
            "lax" => Dialect::LAX,
            "rootconstructor" => Dialect::ROOT_CONSTRUCTOR,
            "nullemptystr" => Dialect::NULL_EMPTY_STRING,
            _ => return None,
        })
    }
}
