//! Every kind of error and warning: its stable code, its name, and what to do about it.

macro_rules! codes {
    ($($variant:ident $id:literal $name:literal $help:literal)*) => {
        /// What a diagnostic is about. Codes that start with `E` are errors, `W` warnings.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("`", $id, "`, `", $name, "`")] $variant),*
        }

        impl Code {
            /// Every code, in order.
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            /// The short form, such as `W201`.
            pub fn id(self) -> &'static str {
                match self { $(Code::$variant => $id),* }
            }

            /// The long form, such as `unset-local`.
            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name),* }
            }

            /// The usual remedy.
            pub fn help(self) -> &'static str {
                match self { $(Code::$variant => $help),* }
            }
        }
    };
}

codes! {
    File "E101" "file" "check the path; it is relative to the file that names it, or to an -I folder"
    Token "E102" "token" "correct or remove the marked text"
    Directive "E103" "directive" "correct the directive; each takes one line, which a final `\\` continues"
    Requested "E104" "requested-error" "see the conditions around this #error for what the source needs"
    MacroCall "E105" "macro-call" "pass one argument for each parameter of the macro"
    UnknownFrame "E106" "unknown-frame" "list the name in a $frame line above its first use"
    IncludeCycle "E107" "include-cycle" "remove the circular #include, or guard the file with #ifndef"
    Runaway "E108" "runaway" "look for macros or includes that multiply each other"
    Syntax "E201" "syntax" "look here and just before for a missing or extra symbol"
    TooDeep "E202" "too-deep" "split it up, with variables or functions for the parts"
    Unsupported "E203" "unsupported" "write it with plain functions, fields and structs"
    UnknownName "E301" "unknown-name" "declare it, or add the file that declares it to the project"
    Redefined "E302" "redefined" "rename or remove one of the two"
    Type "E303" "type" "use a value of the type that is needed here"
    NotAssignable "E304" "not-assignable" "assign to a variable, a field or an element; `==` compares"
    NotConstant "E305" "not-constant" "use literals and constants here, or set the value in a function"
    NoBody "E306" "no-body" "define it, or declare it `shared` to use another progs' function, or `var` to set it later"
    Jump "E307" "jump" "move the statement into the loop, switch or function that it refers to"
    Range "E308" "range" "use a whole number within the bounds"
    NeedsFte "E309" "needs-fte" "build with -Tfte or `#pragma TARGET FTE`, or use floats and arrays"
    Arguments "E310" "arguments" "pass the arguments that the declaration lists"
    Overflow "E401" "overflow" "make the program smaller, or build with -Tfte for version 7's wider format"
    TooManyErrors "E402" "too-many-errors" "fix the errors above and build again"
    Message "W101" "requested-warning" "see the conditions around this #warning for what the source needs"
    MacroRedefined "W102" "macro-redefined" "#undef it first, or remove one definition"
    FrameRepeated "W103" "frame-repeated" "rename one of them; the name keeps its first number"
    MissingSemicolon "W104" "missing-semicolon" "end the declaration with `;`"
    Typo "W105" "typo" "write the operator that is meant"
    MacroExtra "W106" "macro-extra" "remove the extra arguments, which are ignored"
    MissingEndif "W107" "missing-endif" "close it with #endif"
    AssignLogic "W201" "assign-logic" "write `r = (a && b)` to assign the whole condition"
    UnsetLocal "W202" "unset-local" "give it a value first; until then it reads as zero"
    StringTest "W203" "string-test" "write `s != \"\"` to test for text, or `!s` for its absence"
    ChoiceLogic "W204" "choice-logic" "write `(a && b) ? x : y` to choose by the whole condition"
    Signature "W205" "signature" "make the two declarations agree"
    Duplicate "W206" "duplicate" "remove the second declaration"
    Shadow "W207" "shadow" "rename the local if the function also needs the global"
    ArgumentCount "W208" "argument-count" "pass what the declaration lists, or mark parameters `optional`"
    Return "W209" "return" "return a value of the declared type on every path"
    AssignConstant "W210" "assign-constant" "declare it with `var`"
    NoEffect "W211" "no-effect" "remove it, or add the `()` or `=` that is missing"
    Conversion "W212" "conversion" "use a value of the right type, or a cast if its bits are what you want"
    NeverSet "W213" "never-set" "declare it `shared`, or set it with externvalue, or build with -Tfte to import it"
    AssignValue "W214" "assign-value" "an `==`, or another operator, was probably meant"
    RecursivePointer "W215" "recursive-pointer" "use an `__out` or `__inout` parameter, which each call has its own of"
    ManyGlobals "W401" "many-globals" "make the program smaller if it must run on id's engines or mvdsv's own interpreter"
}

impl Code {
    /// The code with this id or name, in any letter case.
    pub fn parse(text: &str) -> Option<Code> {
        let matches = |code: &Code| {
            [code.id(), code.name()].iter().any(|form| form.eq_ignore_ascii_case(text))
        };
        Code::ALL.iter().copied().find(matches)
    }

    /// Whether a build can succeed in spite of it.
    pub fn is_warning(self) -> bool {
        self.id().starts_with('W')
    }
}
