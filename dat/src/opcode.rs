//! The one opcode table: number, name and form. Everything else about an opcode follows from it.

use std::fmt;

use crate::arithmetic::Cast::{self, Float, Int, Keep, Text};
use crate::arithmetic::Op::{self, *};
use crate::arithmetic::Operation;
use crate::form::Form::{self, *};
use crate::form::{Role, Test};
use crate::wide::WideOp::*;

/// An opcode as a file stores it. Any number is one; those we do not know are unsupported.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Opcode(pub u32);

impl Opcode {
    /// Every opcode that has a name, in order.
    pub fn all() -> impl Iterator<Item = Opcode> {
        (0..FORMS.len() as u32).map(Opcode)
    }

    /// What the opcode does.
    #[inline]
    pub fn form(self) -> Form {
        FORMS.get(self.0 as usize).map_or(Unsupported, |entry| entry.form)
    }

    /// The roles of its operands: [`Form::roles`], from a table.
    #[inline]
    pub fn roles(self) -> [Role; 3] {
        FORMS.get(self.0 as usize).map_or(Unsupported.roles(), |entry| entry.roles)
    }

    /// Which operand is the distance of a jump, if any is.
    #[inline]
    pub fn jump_operand(self) -> Option<usize> {
        FORMS.get(self.0 as usize)?.jump_operand.map(usize::from)
    }

    /// Its customary name, without the `OP_` prefix.
    pub fn name(self) -> Option<&'static str> {
        NAMES.get(self.0 as usize).copied()
    }

    /// Whether id's VM, and so every engine, runs it.
    pub fn is_original(self) -> bool {
        self <= Opcode::BITOR
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => f.pad(&format!("OP_{}", self.0)),
        }
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A form, and what loaders ask of it for every statement.
struct Entry {
    form: Form,
    roles: [Role; 3],
    jump_operand: Option<u8>,
}

impl Entry {
    const fn of(form: Form) -> Entry {
        let jump_operand = match form.roles() {
            [Role::Jump, ..] => Some(0),
            [_, Role::Jump, _] => Some(1),
            [.., Role::Jump] => Some(2),
            _ => None,
        };
        Entry { form, roles: form.roles(), jump_operand }
    }
}

const fn plain(op: Op) -> Form {
    cast(op, [Keep; 3])
}

const fn cast(op: Op, casts: [Cast; 3]) -> Form {
    Compute(Operation { op, casts })
}

const fn switch(equal: Op, operands: Cast) -> Form {
    Switch(Operation { op: equal, casts: [operands, operands, Keep] })
}

macro_rules! opcodes {
    ($($number:literal $name:ident = $form:expr,)*) => {
        impl Opcode {
            $(
                #[doc = concat!("`", stringify!($form), "`")]
                pub const $name: Opcode = Opcode($number);
            )*
        }
        static NAMES: &[&str] = &[$(stringify!($name)),*];
        static FORMS: &[Entry] = &[$(Entry::of($form)),*];

        #[test]
        fn the_table_is_in_order() {
            assert!(Opcode::all().eq([$(Opcode::$name),*]));
        }
    };
}

opcodes! {
    // id's.
    0 DONE = Return,
    1 MUL_F = plain(MulF),
    2 MUL_V = plain(Dot),
    3 MUL_FV = plain(MulFV),
    4 MUL_VF = plain(MulVF),
    5 DIV_F = plain(DivF),
    6 ADD_F = plain(AddF),
    7 ADD_V = plain(AddV),
    8 SUB_F = plain(SubF),
    9 SUB_V = plain(SubV),
    10 EQ_F = plain(EqF),
    11 EQ_V = plain(EqV),
    12 EQ_S = cast(EqW, [Text, Text, Keep]),
    13 EQ_E = plain(EqW),
    14 EQ_FNC = plain(EqW),
    15 NE_F = plain(NeF),
    16 NE_V = plain(NeV),
    17 NE_S = cast(NeW, [Text, Text, Keep]),
    18 NE_E = plain(NeW),
    19 NE_FNC = plain(NeW),
    20 LE = plain(LeF),
    21 GE = plain(GeF),
    22 LT = plain(LtF),
    23 GT = plain(GtF),
    24 LOAD_F = LoadField(1),
    25 LOAD_V = LoadField(3),
    26 LOAD_S = LoadField(1),
    27 LOAD_ENT = LoadField(1),
    28 LOAD_FLD = LoadField(1),
    29 LOAD_FNC = LoadField(1),
    30 ADDRESS = FieldAddress,
    31 STORE_F = Move(1),
    32 STORE_V = Move(3),
    33 STORE_S = Move(1),
    34 STORE_ENT = Move(1),
    35 STORE_FLD = Move(1),
    36 STORE_FNC = Move(1),
    37 STOREP_F = StorePointer(1, None),
    38 STOREP_V = StorePointer(3, None),
    39 STOREP_S = StorePointer(1, None),
    40 STOREP_ENT = StorePointer(1, None),
    41 STOREP_FLD = StorePointer(1, None),
    42 STOREP_FNC = StorePointer(1, None),
    43 RETURN = Return,
    44 NOT_F = plain(NotF),
    45 NOT_V = plain(NotV),
    46 NOT_S = cast(NotW, [Text, Keep, Keep]),
    47 NOT_ENT = plain(NotW),
    48 NOT_FNC = plain(NotW),
    49 IF = Branch(Test::Bits, true),
    50 IFNOT = Branch(Test::Bits, false),
    51 CALL0 = Call { count: 0, inline: 0 },
    52 CALL1 = Call { count: 1, inline: 0 },
    53 CALL2 = Call { count: 2, inline: 0 },
    54 CALL3 = Call { count: 3, inline: 0 },
    55 CALL4 = Call { count: 4, inline: 0 },
    56 CALL5 = Call { count: 5, inline: 0 },
    57 CALL6 = Call { count: 6, inline: 0 },
    58 CALL7 = Call { count: 7, inline: 0 },
    59 CALL8 = Call { count: 8, inline: 0 },
    60 STATE = State,
    61 GOTO = Goto,
    62 AND = plain(AndF),
    63 OR = plain(OrF),
    64 BITAND = plain(BitAndF),
    65 BITOR = plain(BitOrF),

    // Hexen II's, which FTE took over.
    66 MULSTORE_F = Update(MulF),
    67 MULSTORE_VF = Update(MulVF),
    68 MULSTOREP_F = UpdatePointer { op: MulF, yields: true },
    69 MULSTOREP_VF = UpdatePointer { op: MulVF, yields: true },
    70 DIVSTORE_F = Update(DivF),
    71 DIVSTOREP_F = UpdatePointer { op: DivF, yields: true },
    72 ADDSTORE_F = Update(AddF),
    73 ADDSTORE_V = Update(AddV),
    74 ADDSTOREP_F = UpdatePointer { op: AddF, yields: true },
    75 ADDSTOREP_V = UpdatePointer { op: AddV, yields: true },
    76 SUBSTORE_F = Update(SubF),
    77 SUBSTORE_V = Update(SubV),
    78 SUBSTOREP_F = UpdatePointer { op: SubF, yields: true },
    79 SUBSTOREP_V = UpdatePointer { op: SubV, yields: true },
    80 FETCH_GBL_F = FetchArray(1),
    81 FETCH_GBL_V = FetchArray(3),
    82 FETCH_GBL_S = FetchArray(1),
    83 FETCH_GBL_E = FetchArray(1),
    84 FETCH_GBL_FNC = FetchArray(1),
    85 CSTATE = CycleState { weapon: false },
    86 CWSTATE = CycleState { weapon: true },
    87 THINKTIME = ThinkTime,
    88 BITSETSTORE_F = Update(BitOrF),
    89 BITSETSTOREP_F = UpdatePointer { op: BitOrF, yields: false },
    90 BITCLRSTORE_F = Update(BitClearF),
    91 BITCLRSTOREP_F = UpdatePointer { op: BitClearF, yields: false },
    92 RAND0 = Random { width: 1, bounds: 0 },
    93 RAND1 = Random { width: 1, bounds: 1 },
    94 RAND2 = Random { width: 1, bounds: 2 },
    95 RANDV0 = Random { width: 3, bounds: 0 },
    96 RANDV1 = Random { width: 3, bounds: 1 },
    97 RANDV2 = Random { width: 3, bounds: 2 },
    98 SWITCH_F = switch(EqF, Keep),
    99 SWITCH_V = switch(EqV, Keep),
    100 SWITCH_S = switch(EqW, Text),
    101 SWITCH_E = switch(EqW, Keep),
    102 SWITCH_FNC = switch(EqW, Keep),
    103 CASE = Case,
    104 CASERANGE = CaseRange,
    105 CALL1H = Call { count: 1, inline: 1 },
    106 CALL2H = Call { count: 2, inline: 2 },
    107 CALL3H = Call { count: 3, inline: 2 },
    108 CALL4H = Call { count: 4, inline: 2 },
    109 CALL5H = Call { count: 5, inline: 2 },
    110 CALL6H = Call { count: 6, inline: 2 },
    111 CALL7H = Call { count: 7, inline: 2 },
    112 CALL8H = Call { count: 8, inline: 2 },

    // FTE's.
    113 STORE_I = Move(1),
    114 STORE_IF = Convert(IntToFloat),
    115 STORE_FI = Convert(FloatToInt),
    116 ADD_I = plain(AddI),
    117 ADD_FI = cast(AddF, [Keep, Float, Keep]),
    118 ADD_IF = cast(AddF, [Float, Keep, Keep]),
    119 SUB_I = plain(SubI),
    120 SUB_FI = cast(SubF, [Keep, Float, Keep]),
    121 SUB_IF = cast(SubF, [Float, Keep, Keep]),
    122 CONV_ITOF = plain(IntToFloat),
    123 CONV_FTOI = plain(FloatToInt),
    124 LOADP_ITOF = LoadPointer(1, Some(IntToFloat)),
    125 LOADP_FTOI = LoadPointer(1, Some(FloatToInt)),
    126 LOAD_I = LoadField(1),
    127 STOREP_I = StorePointer(1, None),
    128 STOREP_IF = StorePointer(1, Some(IntToFloat)),
    129 STOREP_FI = StorePointer(1, Some(FloatToInt)),
    130 BITAND_I = plain(BitAndI),
    131 BITOR_I = plain(BitOrI),
    132 MUL_I = plain(MulI),
    133 DIV_I = plain(DivI),
    134 EQ_I = plain(EqI),
    135 NE_I = plain(NeI),
    136 IFNOT_S = Branch(Test::Bits, false),
    137 IF_S = Branch(Test::Bits, true),
    138 NOT_I = plain(NotI),
    139 DIV_VF = plain(DivVF),
    140 BITXOR_I = plain(BitXorI),
    141 RSHIFT_I = plain(ShiftRightI),
    142 LSHIFT_I = plain(ShiftLeftI),
    143 GLOBALADDRESS = GlobalAddress,
    144 ADD_PIW = plain(Offset),
    145 LOADA_F = LoadArray(1),
    146 LOADA_V = LoadArray(3),
    147 LOADA_S = LoadArray(1),
    148 LOADA_ENT = LoadArray(1),
    149 LOADA_FLD = LoadArray(1),
    150 LOADA_FNC = LoadArray(1),
    151 LOADA_I = LoadArray(1),
    152 STORE_P = Move(1),
    153 LOAD_P = LoadField(1),
    154 LOADP_F = LoadPointer(1, None),
    155 LOADP_V = LoadPointer(3, None),
    156 LOADP_S = LoadPointer(1, None),
    157 LOADP_ENT = LoadPointer(1, None),
    158 LOADP_FLD = LoadPointer(1, None),
    159 LOADP_FNC = LoadPointer(1, None),
    160 LOADP_I = LoadPointer(1, None),
    161 LE_I = plain(LeI),
    162 GE_I = plain(GeI),
    163 LT_I = plain(LtI),
    164 GT_I = plain(GtI),
    165 LE_IF = cast(LeF, [Float, Keep, Int]),
    166 GE_IF = cast(GeF, [Float, Keep, Int]),
    167 LT_IF = cast(LtF, [Float, Keep, Int]),
    168 GT_IF = cast(GtF, [Float, Keep, Int]),
    169 LE_FI = cast(LeF, [Keep, Float, Int]),
    170 GE_FI = cast(GeF, [Keep, Float, Int]),
    171 LT_FI = cast(LtF, [Keep, Float, Int]),
    172 GT_FI = cast(GtF, [Keep, Float, Int]),
    173 EQ_IF = cast(EqF, [Float, Keep, Int]),
    174 EQ_FI = cast(EqF, [Keep, Float, Int]),
    175 ADD_SF = SkipCharacters,
    176 SUB_S = Unsupported,
    177 STOREP_C = Unsupported,
    178 LOADP_C = LoadCharacter,
    179 MUL_IF = cast(MulF, [Float, Keep, Keep]),
    180 MUL_FI = cast(MulF, [Keep, Float, Keep]),
    181 MUL_VI = cast(MulVF, [Keep, Float, Keep]),
    182 MUL_IV = cast(MulFV, [Float, Keep, Keep]),
    183 DIV_IF = cast(DivF, [Float, Keep, Keep]),
    184 DIV_FI = cast(DivF, [Keep, Float, Keep]),
    185 BITAND_IF = cast(BitAndI, [Keep, Int, Keep]),
    186 BITOR_IF = cast(BitOrI, [Keep, Int, Keep]),
    187 BITAND_FI = cast(BitAndI, [Int, Keep, Keep]),
    188 BITOR_FI = cast(BitOrI, [Int, Keep, Keep]),
    189 AND_I = plain(AndI),
    190 OR_I = plain(OrI),
    191 AND_IF = cast(AndF, [Float, Keep, Int]),
    192 OR_IF = cast(OrF, [Float, Keep, Int]),
    193 AND_FI = cast(AndF, [Keep, Float, Int]),
    194 OR_FI = cast(OrF, [Keep, Float, Int]),
    195 NE_IF = cast(NeF, [Float, Keep, Int]),
    196 NE_FI = cast(NeF, [Keep, Float, Int]),
    197 GSTOREP_I = Unsupported,
    198 GSTOREP_F = Unsupported,
    199 GSTOREP_ENT = Unsupported,
    200 GSTOREP_FLD = Unsupported,
    201 GSTOREP_S = Unsupported,
    202 GSTOREP_FNC = Unsupported,
    203 GSTOREP_V = Unsupported,
    204 GADDRESS = Unsupported,
    205 GLOAD_I = Unsupported,
    206 GLOAD_F = Unsupported,
    207 GLOAD_FLD = Unsupported,
    208 GLOAD_ENT = Unsupported,
    209 GLOAD_S = Unsupported,
    210 GLOAD_FNC = Unsupported,
    211 BOUNDCHECK = BoundCheck,
    212 UNUSED = Unsupported,
    213 PUSH = Unsupported,
    214 POP = Unsupported,
    215 SWITCH_I = switch(EqI, Keep),
    216 GLOAD_V = Unsupported,
    217 IF_F = Branch(Test::Float, true),
    218 IFNOT_F = Branch(Test::Float, false),
    219 STOREF_V = StoreField(3),
    220 STOREF_F = StoreField(1),
    221 STOREF_S = StoreField(1),
    222 STOREF_I = StoreField(1),
    223 STOREP_I8 = Unsupported,
    224 LOADP_U8 = Unsupported,
    225 LE_U = ComputeWide(LeU),
    226 LT_U = ComputeWide(LtU),
    227 DIV_U = ComputeWide(DivU),
    228 RSHIFT_U = ComputeWide(ShiftRightU),
    229 ADD_I64 = ComputeWide(AddL),
    230 SUB_I64 = ComputeWide(SubL),
    231 MUL_I64 = ComputeWide(MulL),
    232 DIV_I64 = ComputeWide(DivL),
    233 BITAND_I64 = ComputeWide(BitAndL),
    234 BITOR_I64 = ComputeWide(BitOrL),
    235 BITXOR_I64 = ComputeWide(BitXorL),
    236 LSHIFT_I64 = ComputeWide(ShiftLeftL),
    237 RSHIFT_I64 = ComputeWide(ShiftRightL),
    238 LE_I64 = ComputeWide(LeL),
    239 LT_I64 = ComputeWide(LtL),
    240 EQ_I64 = ComputeWide(EqL),
    241 NE_I64 = ComputeWide(NeL),
    242 LE_U64 = ComputeWide(LeUl),
    243 LT_U64 = ComputeWide(LtUl),
    244 DIV_U64 = ComputeWide(DivUl),
    245 RSHIFT_U64 = ComputeWide(ShiftRightUl),
    246 STORE_I64 = Move(2),
    247 STOREP_I64 = StorePointer(2, None),
    248 STOREF_I64 = StoreField(2),
    249 LOAD_I64 = LoadField(2),
    250 LOADA_I64 = LoadArray(2),
    251 LOADP_I64 = LoadPointer(2, None),
    252 CONV_UI64 = ComputeWide(UToL),
    253 CONV_II64 = ComputeWide(IToL),
    254 CONV_I64I = ComputeWide(LToI),
    255 CONV_FD = ComputeWide(FToD),
    256 CONV_DF = ComputeWide(DToF),
    257 CONV_I64F = ComputeWide(LToF),
    258 CONV_FI64 = ComputeWide(FToL),
    259 CONV_I64D = ComputeWide(LToD),
    260 CONV_DI64 = ComputeWide(DToL),
    261 ADD_D = ComputeWide(AddD),
    262 SUB_D = ComputeWide(SubD),
    263 MUL_D = ComputeWide(MulD),
    264 DIV_D = ComputeWide(DivD),
    265 LE_D = ComputeWide(LeD),
    266 LT_D = ComputeWide(LtD),
    267 EQ_D = ComputeWide(EqD),
    268 NE_D = ComputeWide(NeD),
    269 STOREP_I16 = Unsupported,
    270 LOADP_I16 = Unsupported,
    271 LOADP_U16 = Unsupported,
    272 LOADP_I8 = Unsupported,
    273 BITEXTEND_I = Unsupported,
    274 BITEXTEND_U = Unsupported,
    275 BITCOPY_I = Unsupported,
    276 CONV_UF = ComputeWide(UToF),
    277 CONV_FU = ComputeWide(FToU),
    278 CONV_U64D = ComputeWide(UlToD),
    279 CONV_DU64 = ComputeWide(DToUl),
    280 CONV_U64F = ComputeWide(UlToF),
    281 CONV_FU64 = ComputeWide(FToUl),
}
