//! Chooses a shape for each instruction: which operands are still in an accumulator, which entity
//! has been checked already, and which results need never reach memory.

use multiprogs_dat::{Op, RETURN};

use super::catalogue::{Action, Catalogue, Shape};
use super::operands::Mode;
use crate::optimise::{Body, Calc, CallSite, Instr, Kind, Liveness, Operand, Slot, Span, Target};

/// The shape of each instruction; none for a label.
pub(super) fn select(catalogue: &Catalogue, body: &mut Body) -> Option<Vec<Option<Shape>>> {
    body.rewrite(|body, instrs| {
        for &instr in instrs {
            let instr = if instr.kind == Kind::Return { take_result(body, instr) } else { instr };
            legalise(catalogue, body, instr);
        }
    });
    let mut shapes = use_registers(catalogue, body)?;
    drop_needless_stores(catalogue, body, &mut shapes);
    Some(shapes)
}

/// Has a return make the copy to the return registers that comes just before it.
fn take_result(body: &mut Body, end: Instr) -> Instr {
    let is_result = |copy: &mut Instr| {
        copy.kind == Kind::Move(3)
            && copy.to == Operand::Slot(Slot::register(RETURN))
            && copy.args[0].field().is_none()
    };
    body.instrs.pop_if(is_result).map_or(end, |copy| Instr { args: copy.args, ..end })
}

/// An instruction's shape with nothing assumed of the registers.
fn plain_shape(body: &Body, instr: &Instr) -> Option<Shape> {
    let action = match instr.kind {
        Kind::Move(width) => Action::Move(width),
        Kind::Calc(calc) => Action::Calc(calc),
        Kind::Branch(calc, when, _) => Action::Branch(calc, when),
        Kind::Jump(_) => Action::Jump,
        Kind::Call(index) => match body.calls[index as usize] {
            CallSite { target: Target::Builtin(..), .. } => Action::CallBuiltin,
            CallSite { target: Target::Code(callee), site, .. }
                if callee == site.function && body.keeps_locals() =>
            {
                Action::Recurse
            }
            _ => Action::Call,
        },
        Kind::Return => Action::Return,
        Kind::State => Action::State,
        Kind::CheckWritable => Action::CheckWritable,
        Kind::FieldAddress => Action::FieldAddress,
        Kind::LoadField(width) => Action::LoadField(width),
        Kind::StoreField(width) => Action::StoreField(width),
        Kind::LoadPointer(width) => Action::LoadPointer(width),
        Kind::StorePointer(width) => Action::StorePointer(width),
        Kind::StoreFunction => Action::StoreFunction,
        Kind::BoundCheck => Action::BoundCheck,
        Kind::Label(_) | Kind::Forget => return None,
    };
    let mut modes = instr.operands().map(|operand| match operand {
        Operand::None => Mode::Absent,
        Operand::Slot(_) | Operand::Constant(_) => Mode::Slot,
        Operand::Field(_) => Mode::Field,
    });
    if let (Action::Move(_), [Mode::Slot, _, _, to @ Mode::Slot]) = (action, &mut modes) {
        *to = Mode::Plain;
    }
    Some(Shape { action, modes })
}

/// Adds an instruction to the body, in parts if no handler takes it whole.
fn legalise(catalogue: &Catalogue, body: &mut Body, mut instr: Instr) {
    let fits = |body: &Body, instr: &Instr| {
        plain_shape(body, instr).is_none_or(|shape| catalogue.has(shape))
    };
    let is_basic = !matches!(instr.kind, Kind::Branch(..)) && instr.fields().next().is_none();
    if is_basic || fits(body, &instr) {
        return body.instrs.push(instr);
    }
    let (widths, origin, destination) = (instr.widths, instr.origin, instr.to);
    let mut last = None;
    if destination.field().is_some() {
        instr.to = Operand::Slot(body.new_registers(widths[3].into()));
        last = Some(Instr::new(Kind::Move(widths[3]), destination, &[instr.to], origin));
    }
    if !fits(body, &instr) {
        for (arg, width) in
            instr.args.iter_mut().zip(widths).filter(|(arg, _)| arg.field().is_some())
        {
            let loaded = Operand::Slot(body.new_registers(width.into()));
            body.instrs.push(Instr::new(Kind::Move(width), loaded, &[*arg], origin));
            *arg = loaded;
        }
    }
    if let (Kind::Branch(calc, when, label), false) = (instr.kind, fits(body, &instr)) {
        (instr.kind, instr.to) = (Kind::Calc(calc), Operand::Slot(body.new_registers(1)));
        last = Some(Instr::new(
            Kind::Branch(Calc::Op(Op::NotW), !when, label),
            Operand::None,
            &[instr.to],
            origin,
        ));
    }
    body.instrs.push(instr);
    body.instrs.extend(last);
}

/// The slots whose values the machine's registers hold.
#[derive(Clone, Copy, Default)]
struct Held {
    /// As bits, and as a float.
    word: Option<Slot>,
    float: Option<Slot>,
    vector: Option<Slot>,
    entity: Option<Slot>,
}

impl Held {
    fn meet(self, other: Held) -> Held {
        let both = |a: Option<Slot>, b| a.filter(|_| a == b);
        Held {
            word: both(self.word, other.word),
            float: both(self.float, other.float),
            vector: both(self.vector, other.vector),
            entity: both(self.entity, other.entity),
        }
    }

    fn forget(&mut self, is_lost: impl Fn(Span) -> bool) {
        for (slot, width) in [
            (&mut self.word, 1),
            (&mut self.float, 1),
            (&mut self.vector, 3),
            (&mut self.entity, 1),
        ] {
            slot.take_if(|slot| is_lost(slot.span(width)));
        }
    }

    /// Puts the accumulator first and a plain slot second where the order is free, so that fewer
    /// shapes are common.
    fn orient(&self, mut instr: Instr) -> Instr {
        let (Kind::Calc(calc) | Kind::Branch(calc, ..)) = &mut instr.kind else { return instr };
        let held = if calc.widths()[0] == 3 { self.vector } else { self.float.or(self.word) };
        let rank = |operand| match operand {
            Operand::Slot(slot) if held == Some(slot) => 0,
            Operand::Field(_) => 1,
            _ => 2,
        };
        if let Some(mirrored) =
            calc.mirrored().filter(|_| rank(instr.args[1]) < rank(instr.args[0]))
        {
            *calc = mirrored;
            instr.args.swap(0, 1);
        }
        instr
    }

    /// The best mode for each operand, leaving the entity as the instruction will.
    fn modes(&mut self, instr: &Instr, plain: [Mode; 4]) -> [Mode; 4] {
        let (operands, widths) = (instr.operands(), instr.widths);
        let takes_floats =
            matches!(instr.kind, Kind::Calc(calc) | Kind::Branch(calc, ..) if calc.takes_floats());
        let scalar = if takes_floats { self.float } else { self.word };
        std::array::from_fn(|index| match (operands[index], widths[index]) {
            (Operand::Slot(slot), 1) if index < 3 && scalar == Some(slot) => Mode::Acc,
            (Operand::Slot(slot), 3) if index < 3 && self.vector == Some(slot) => Mode::Acc,
            (Operand::Field(field), _)
                if self.entity.replace(field.entity) == Some(field.entity) =>
            {
                Mode::Same
            }
            (Operand::Field(field), _) if self.word == Some(field.entity) => Mode::Chain,
            _ => plain[index],
        })
    }

    fn update(&mut self, instr: &Instr, mode: Mode) {
        let result = Some(Slot::register(RETURN));
        match instr.kind {
            Kind::Call(_) => {
                *self = Held { word: result, float: result, vector: result, entity: None }
            }
            Kind::StorePointer(_) | Kind::StoreFunction => {
                self.forget(|span| span.first.is_global())
            }
            _ => {}
        }
        let Some(written) = instr.writes() else { return };
        self.forget(|span| span.overlaps(written));
        match (mode, written.width) {
            (Mode::Slot, 1) if matches!(instr.kind, Kind::Calc(calc) if calc.gives_float()) => {
                self.float = Some(written.first)
            }
            (Mode::Slot, 1) => (self.word, self.float) = (Some(written.first), Some(written.first)),
            (Mode::Slot, 3) => self.vector = Some(written.first),
            _ => {}
        }
    }
}

fn use_registers(catalogue: &Catalogue, body: &mut Body) -> Option<Vec<Option<Shape>>> {
    let loop_heads = body.loop_heads();
    let mut at_labels: Vec<Option<Held>> = vec![None; body.labels as usize];
    // It is `None` where no instruction runs on.
    let mut now = Some(Held::default());
    let meet = |a: Option<Held>, b: Option<Held>| a.into_iter().chain(b).reduce(Held::meet);
    let mut shapes = Vec::with_capacity(body.instrs.len());
    for index in 0..body.instrs.len() {
        let instr = now.unwrap_or_default().orient(body.instrs[index]);
        body.instrs[index] = instr;
        let instr = &instr;
        if let Kind::Label(label) = instr.kind {
            let is_head = loop_heads[label.0 as usize];
            now = if is_head {
                Some(Held::default())
            } else {
                meet(now, at_labels[label.0 as usize])
            };
            shapes.push(None);
            continue;
        }
        let (plain, mut held) = (plain_shape(body, instr)?, now.unwrap_or_default());
        let shape = nearest(catalogue, plain, held.modes(instr, plain.modes))?;
        held.update(instr, shape.modes[3]);
        if let Some(label) = instr.target() {
            at_labels[label.0 as usize] = meet(Some(held), at_labels[label.0 as usize]);
        }
        now = Some(held).filter(|_| instr.falls_through());
        shapes.push(Some(shape));
    }
    Some(shapes)
}

/// The shape in the catalogue that has the most of the `best` modes, and otherwise the plain ones.
fn nearest(catalogue: &Catalogue, plain: Shape, best: [Mode; 4]) -> Option<Shape> {
    let better: u8 = (0..4).map(|index| u8::from(best[index] != plain.modes[index]) << index).sum();
    let choices = (0..=better).rev().filter(|choice| choice & !better == 0);
    let modes = |choice: u8| {
        std::array::from_fn(|i| if choice >> i & 1 == 1 { best[i] } else { plain.modes[i] })
    };
    choices
        .map(|choice| Shape { modes: modes(choice), ..plain })
        .find(|&shape| catalogue.has(shape))
}

/// Leaves in the accumulator alone the results that are only ever read from there.
fn drop_needless_stores(catalogue: &Catalogue, body: &Body, shapes: &mut [Option<Shape>]) {
    let mut is_needless = vec![false; shapes.len()];
    Liveness::solve(body, |index, live| {
        let (instr, Some(shape)) = (&body.instrs[index], shapes[index]) else { return };
        if let Some(written) = instr.writes() {
            is_needless[index] = shape.modes[3] == Mode::Slot && live.of(written) == 0;
            live.write(written);
        }
        let mut read = |operand: Operand, index: usize| {
            if shape.modes[index] == Mode::Field || shape.modes[index] == Mode::Slot && index < 3 {
                operand.reads(instr.widths[index]).inspect(|&span| live.read(span));
            }
        };
        instr.args.iter().enumerate().for_each(|(index, &arg)| read(arg, index));
        read(instr.to, 3);
    });
    for (shape, _) in shapes.iter_mut().zip(is_needless).filter(|(_, is_needless)| *is_needless) {
        let unstored = shape.map(|Shape { action, modes: [a, b, c, _] }| Shape {
            action,
            modes: [a, b, c, Mode::Acc],
        });
        *shape = unstored.filter(|&unstored| catalogue.has(unstored)).or(*shape);
    }
}
