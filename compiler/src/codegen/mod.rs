//! Turns checked bodies into an [`Object`]. It reports nothing: the checker has refused whatever
//! the target cannot do.

mod arrays;
mod branch;
mod call;
mod emitter;
mod jumps;
mod location;
pub mod object;
mod value;

use multiprogs_dat::Opcode;

use self::emitter::Emitter;
use self::object::{Area, NamedLocal, Object, Operand, Routine};
use crate::names::Names;
use crate::program::{Body, Constant, ExprId, FunctionId, Label, Program, Stmt};
use crate::{Optimisation, Target};

/// The most statements that a program may have.
pub const MAX_STATEMENTS: usize = 1 << 23;

pub struct Generator {
    object: Object,
    out: Emitter,
    accessors: arrays::Accessors,
    target: Target,
    optimises: bool,
}

/// The generator while it is inside one function.
struct Builder<'a> {
    program: &'a Program,
    body: &'a Body,
    object: &'a mut Object,
    out: &'a mut Emitter,
    accessors: &'a mut arrays::Accessors,
    target: Target,
    optimises: bool,
    /// The first local.
    frame: Operand,
    /// The values of the `Let`s and `Update`s that are under way.
    bound: Vec<(ExprId, Operand)>,
}

impl Generator {
    pub fn new(target: Target, optimisation: Optimisation) -> Self {
        let optimises = optimisation > Optimisation::None;
        Generator {
            object: Object::default(),
            out: Emitter::default(),
            accessors: arrays::Accessors::default(),
            target,
            optimises,
        }
    }

    pub fn function(&mut self, program: &Program, function: FunctionId, body: &Body) {
        // Locals that are reached from elsewhere, or not zeroed on entry, must not be laid over others.
        let is_private = body.locals.values().any(|local| local.is_indirect);
        let frame = if is_private {
            Area::PrivateLocal.at(self.object.private_words)
        } else {
            Area::Local.at(0)
        };
        self.out.begin_function(body.labels);
        self.out.position = program.functions[function].name.span.start;
        let Generator { ref mut object, ref mut out, ref mut accessors, target, optimises } = *self;
        let mut builder = Builder {
            program,
            body,
            object,
            out,
            accessors,
            target,
            optimises,
            frame,
            bound: Vec::new(),
        };
        let parameter_sizes = builder.receive_parameters(function);
        builder.zero_unset_locals();
        body.stmts.iter().for_each(|&stmt| builder.statement(stmt));
        self.out.position = body.end.start;
        let frame_words = body.local_words.saturating_add(self.out.saved_words);
        if is_private {
            self.object.private_words = self.object.private_words.saturating_add(frame_words);
        }
        let named = body.locals.values().filter_map(|local| {
            Some(NamedLocal { name: local.name?, ty: local.ty, offset: local.offset })
        });
        let code = self.end_function();
        self.object.routines.push(Routine {
            function,
            code,
            frame,
            frame_words,
            parameter_sizes,
            named_locals: named.collect(),
        });
    }

    /// Moves the function's code into the object, and returns where it is.
    fn end_function(&mut self) -> std::ops::Range<usize> {
        self.out.end_function();
        if self.optimises {
            jumps::simplify(&mut self.out.code);
        }
        let start = self.object.code.len();
        self.object.code.append(&mut self.out.code);
        start..self.object.code.len()
    }

    /// `None` if the program has more than [`MAX_STATEMENTS`].
    pub fn finish(mut self, program: &Program, names: &mut Names) -> Option<Object> {
        self.write_accessors(program, names);
        (!self.out.is_full())
            .then_some(Object { scratch_words: self.out.scratch_words, ..self.object })
    }
}

impl Builder<'_> {
    fn zero_unset_locals(&mut self) {
        for run in self.body.unset_words.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(3))
        {
            let zero = self.object.literals.add(Constant::NULL, multiprogs_dat::Type::Vector);
            self.out.store_words(run.len() as u32, zero, self.frame.plus(run[0]));
        }
    }

    fn statement(&mut self, stmt: Stmt) {
        let label = |Label(number)| Area::Label.at(number);
        match stmt {
            Stmt::Eval(expr) => self.discard(expr),
            Stmt::Label(target) => self.out.place(label(target)),
            Stmt::Jump(target, span) => {
                self.out.position = span.start;
                self.out.jump(label(target));
            }
            Stmt::Branch { condition, when, target } => self.branch(condition, when, label(target)),
            Stmt::Return(value, span) => self.leave(value, span),
            Stmt::State { frame, next } => {
                let (number, think) = (self.value_before(frame, next), self.value(next));
                self.emit_for(frame, Opcode::STATE, [number, think, Operand::NONE]);
            }
        }
        self.out.end_statement(self.frame.plus(self.body.local_words));
    }

    /// Emits an instruction on the source line of `expr`.
    fn emit_for(&mut self, expr: ExprId, opcode: Opcode, [a, b, c]: [Operand; 3]) {
        self.blame(expr);
        self.out.emit(opcode, a, b, c);
    }

    fn blame(&mut self, expr: ExprId) {
        self.out.position = self.body.exprs[expr].span.start;
    }
}
