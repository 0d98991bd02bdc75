//! Runs of instructions that get one handler. They are families along which a value flows, chosen
//! from counts in real mods; no single pair is common enough to matter.
//!
//! A run is found only if all but its last instruction make a run too.

use std::marker::PhantomData;

use super::*;
use crate::execute::Machine;
use crate::threaded::driver::{Exit, Registers};

const TAIL: bool = true;

/// One step and then another, with no dispatch between them.
struct Then<A, B>(PhantomData<(A, B)>);

impl<A: Step, B: Step> Step for Then<A, B> {
    const SHAPES: Shapes = A::SHAPES.then(B::SHAPES);

    #[inline(always)]
    unsafe fn run<const TAIL: bool>(r: &mut Registers, machine: &Machine) -> Result<(), Exit> {
        // SAFETY: the operands of the second follow those of the first.
        unsafe {
            A::run::<TAIL>(r, machine)?;
            B::run::<TAIL>(r, machine)
        }
    }
}

type Set = Move<Word, Slot, Plain>;
type SetVector = Move<Vector, Slot, Plain>;
type Keep = Move<Word, Acc, Plain>;
type Store = Move<Word, Slot, Same>;
type Leave = Return<Slot>;
type End = Return<Absent>;
type Bound = Call<Absent>;
type Test<C, When, A> = Branch<C, When, A, Absent>;

type AfterMove<W, A, To, Next> = Then<Move<W, A, To>, Next>;
type AfterTwo<A, B, Next> = Then<A, Then<B, Next>>;
type AfterCompute<C, A, B, To, Next> = Then<Compute<C, A, B, To>, Next>;
type AfterBranch<C, When, A, B, Next> = Then<Branch<C, When, A, B>, Next>;

/// `a op b`, and then that `op` a slot.
type TwoOps<C, A, B, Kept, D, To> = Then<Compute<C, A, B, Kept>, Compute<D, Acc, Slot, To>>;
/// `a op b`, and then something `op` that.
type TwoOpsReversed<C, A, B, D, E, To> = Then<Compute<C, A, B, Acc>, Compute<D, E, Acc, To>>;
/// Two computations of which the second starts afresh.
type Apart<C, A, D, To> = Then<Compute<C, A, Slot, Slot>, Compute<D, Slot, Slot, To>>;
type ComputeBranch<C, A, B, Kept, D, When> =
    Then<Compute<C, A, B, Kept>, Branch<D, When, Acc, Slot>>;
type TwoBranches<C, When, A, D, Again, B> =
    Then<Branch<C, When, A, Slot>, Branch<D, Again, B, Slot>>;
/// Loads an entity from a field, and goes on to one of that entity's fields.
type Via<A, Kept, Next> = Then<Move<Word, A, Kept>, Next>;
type ViaMove<A, Kept, W, To> = Via<A, Kept, Move<W, Chain, To>>;
type ViaBranch<A, Kept, C, When, B> = Via<A, Kept, Branch<C, When, Chain, B>>;
type ViaCompute<A, C, B, To> = Via<A, Acc, Compute<C, Chain, B, To>>;
type VectorOps<C, A, B, D, E, To> = Then<Compute<C, A, B, Acc>, Compute<D, Acc, E, To>>;

pub(in crate::threaded) const SEQUENCES: Tree = every! {
    // Arguments, calls, results and returns.
    Then [Set, SetVector, Keep] [Set, SetVector, Bound, CallBuiltin, Call<Field>, Jump, End, Leave];
    AfterTwo [Set, SetVector] [Set, SetVector] [Set, SetVector, Bound, CallBuiltin];
    AfterMove [Word, Vector] [Field, Same] [Slot] [Set, SetVector, Bound, CallBuiltin, End, Jump];
    Then [Bound, CallBuiltin, Call<Field>, Call<Same>, Call<Slot>]
        [Keep, Set, SetVector, Leave, Test<NotW, If, Acc>, Test<NotW, Unless, Acc>, Test<NotF, Unless, Acc>];
    Then [Bound, CallBuiltin] [Bound, Jump, Move<Word, Slot, Field>, Move<Word, Field, Slot>];
    AfterTwo [Set, SetVector] [Bound, CallBuiltin] [Jump];
    AfterTwo [Set] [Bound, CallBuiltin] [Keep, SetVector, Leave];
    Then [Set, Compute<AddF, Slot, Slot, Slot>, Compute<SubF, Slot, Slot, Slot>] [Recurse];
    Then [Recurse] [Keep];
    Then [State<Field>] [Bound, Set, SetVector, Leave];
    AfterTwo [State<Field>] [Set] [Bound];
    AfterTwo [State<Field>] [Bound] [SetVector, Leave];

    // Stores.
    AfterMove [Word] [Slot, Acc] [Field, Same]
        [Store, Move<Word, Same, Slot>, Move<Word, Same, Acc>, Set, SetVector, Leave, Jump];
    AfterTwo [Move<Word, Slot, Field>, Store] [Store] [Store];
    AfterBranch [EqF, LtF, GtF, BitAndF] [If, Unless] [Slot, Acc, Same] [Slot] [Store];
    AfterCompute [AddF, SubF] [Field, Same] [Slot] [Same] [Move<Word, Same, Slot>, Set, SetVector, Leave, Jump];
    AfterCompute [AddF, SubF, MulF, BitAndF] [Slot, Acc] [Slot] [Slot] [Set, Bound, CallBuiltin, End, Jump];

    // Following entities.
    Via [Field, Same, Chain] [Slot] [Test<NotW, If, Acc>, Test<NotW, Unless, Acc>];
    Via [Field, Same] [Acc, Slot] [Move<Word, Slot, Chain>, Test<NotW, If, Chain>, Test<NotW, Unless, Chain>];
    ViaMove [Field, Same] [Acc, Slot] [Word, Vector] [Acc, Slot];
    ViaBranch [Field, Same] [Acc, Slot] [EqF, LtF, LeF, GtF, EqW, EqText] [If, Unless] [Slot];
    ViaBranch [Field, Same] [Acc] [LtF, GtF] [If, Unless] [Field];
    ViaCompute [Field, Same] [AddF, SubF, SubV] [Slot, Field] [Acc, Slot, Same];

    // Float arithmetic.
    TwoOps [AddF, SubF, MulF, BitAndF] [Slot, Acc, Field, Same] [Slot] [Acc]
        [AddF, SubF, MulF, BitAndF] [Acc, Slot, Same];
    TwoOps [AddF, SubF, MulF, BitAndF] [Slot, Acc] [Slot] [Slot] [AddF, SubF, MulF] [Acc, Slot];
    TwoOps [AddF, MulF] [Acc, Field, Same] [Same] [Acc] [AddF, MulF, BitAndF] [Acc, Slot, Same];
    TwoOpsReversed [AddF, SubF, MulF] [Slot, Acc] [Slot] [SubF, DivF] [Slot] [Acc, Slot];
    TwoOpsReversed [MulF, BitAndF] [Field, Same] [Slot] [SubF] [Same] [Same];
    Then [Compute<Random, Absent, Absent, Acc>]
        [Compute<MulF, Acc, Slot, Acc>, Compute<MulF, Acc, Slot, Slot>, Branch<LtF, Unless, Acc, Slot>];
    Apart [AddF, SubF, MulF] [Slot, Acc] [AddF, SubF, MulF] [Acc, Slot];
    ComputeBranch [AddF, SubF, MulF, BitAndF] [Slot, Acc] [Slot] [Acc, Slot] [EqF, LtF, LeF, GtF] [If, Unless];

    // Vectors.
    VectorOps [AddV, SubV] [Slot, Field, Same] [Slot, Field] [Length, Normalize] [Absent] [Acc, Slot];
    AfterCompute [SubV] [Slot, Field] [Slot, Field] [Slot]
        [Compute<Length, Acc, Absent, Acc>, Compute<Length, Acc, Absent, Slot>];
    VectorOps [AddV, SubV] [Slot, Acc, Field] [Slot, Field] [MulVF] [Slot] [Acc, Slot];
    VectorOps [MulVF] [Slot, Acc, Field, Same] [Slot, Acc] [AddV] [Slot, Field, Same] [Slot, Same];
    TwoOpsReversed [MulVF] [Slot, Acc] [Slot, Acc] [SubV] [Slot, Field, Same] [Slot, Same];
    ComputeBranch [Dot] [Slot, Acc] [Slot] [Acc] [LtF, GtF] [If, Unless];
    ComputeBranch [Length] [Slot, Acc] [Absent] [Acc, Slot] [LtF, GtF] [If, Unless];

    // Conditions in a row, and early returns.
    TwoBranches [EqF, LtF, GtF, EqW, EqText] [If, Unless] [Slot, Same]
        [EqF, LtF, GtF, EqText] [If, Unless] [Same];
    TwoBranches [EqF, LtF, GtF] [Unless] [Slot] [EqF, LtF, GtF] [If, Unless] [Slot, Acc];
    AfterBranch [EqF, LtF, LeF, GtF, EqW, BitAndF] [If, Unless] [Slot, Field, Same] [Slot] [SetVector, Leave];
    AfterBranch [NotW] [If, Unless] [Slot, Acc, Field, Same] [Absent] [SetVector, Leave];

    // Arrays.
    Then [BoundCheck<Slot>] [Compute<MulI, Slot, Slot, Acc>, LoadPointer<Word, Slot, Slot, Slot>];
    AfterCompute [MulI, AddI] [Slot, Acc] [Slot] [Acc]
        [LoadPointer<Word, Slot, Acc, Acc>, LoadPointer<Word, Slot, Acc, Slot>];
    AfterCompute [Offset] [Slot] [Slot, Acc] [Acc] [StorePointer<Word, Acc>];
    ComputeBranch [AddI] [Slot] [Slot] [Slot] [LtI] [If, Unless];
};
