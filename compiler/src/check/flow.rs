//! Follows a body from top to bottom, to find the locals that may be read before they are set.
//!
//! One pass is enough: a loop's top has already seen the least that is set on the way in. A `goto`
//! can break that rule, and then whatever is in doubt is zeroed without a warning.

use smallvec::{SmallVec, smallvec};

use super::Checker;
use crate::Code;
use crate::arena::Key;
use crate::program::{Body, ExprId, ExprKind, Label, LocalId, Stmt, Variable};
use crate::source::Span;
use crate::types::Types;

/// A set of the words that are followed.
#[derive(Clone)]
struct Words(SmallVec<[u64; 2]>);

impl Words {
    fn contains(&self, word: u32) -> bool {
        self.0[word as usize / 64] >> (word % 64) & 1 != 0
    }

    fn insert(&mut self, word: u32) {
        self.0[word as usize / 64] |= 1 << (word % 64);
    }

    fn intersect(&mut self, other: &Words) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own &= other);
    }
}

struct Flow<'a> {
    body: &'a Body,
    types: &'a Types,
    /// For each local that is followed, its first word in the sets.
    starts: Vec<Option<u32>>,
    /// What is certainly set here. Everything is, where nothing can reach.
    set: Words,
    everything: Words,
    is_reachable: bool,
    /// What is set on all the jumps to each label so far, or at the label once it is passed.
    at_label: Vec<Option<Words>>,
    is_passed: Vec<bool>,
    must_zero: Words,
    early_reads: Vec<(LocalId, Span)>,
}

impl Checker<'_> {
    /// Warns of unset locals and notes them in the body. Returns whether its end can be reached.
    pub(super) fn follow_flow(&mut self, parameter_words: u32) -> bool {
        let mut flow = Flow::new(&self.body, &self.program.types, parameter_words);
        flow.run();
        let unset_words = flow.unset_words();
        let Flow { mut early_reads, is_reachable, .. } = flow;
        self.body.unset_words = unset_words;
        early_reads.sort_by_key(|(local, _)| local.index());
        early_reads.dedup_by_key(|(local, _)| *local);
        for (local, span) in early_reads {
            if let Some(name) = self.body.locals[local].name {
                self.report(
                    Code::UnsetLocal,
                    span,
                    format!("`{}` may be read before it is set", self.show(name)),
                );
            }
        }
        is_reachable
    }
}

impl<'a> Flow<'a> {
    fn new(body: &'a Body, types: &'a Types, parameter_words: u32) -> Self {
        let mut count = 0;
        let starts = body.locals.values().map(|local| {
            let is_followed = local.offset >= parameter_words && !local.is_indirect;
            is_followed.then(|| {
                count += types.words(local.ty);
                count - types.words(local.ty)
            })
        });
        let starts = starts.collect();
        let filled = |bits| Words(smallvec![bits; count.div_ceil(64) as usize]);
        Flow {
            body,
            types,
            starts,
            set: filled(0),
            everything: filled(u64::MAX),
            is_reachable: true,
            at_label: vec![None; body.labels as usize],
            is_passed: vec![false; body.labels as usize],
            must_zero: filled(0),
            early_reads: Vec::new(),
        }
    }

    fn run(&mut self) {
        let mut jumps_left = vec![0_u32; self.body.labels as usize];
        for stmt in &self.body.stmts {
            if let Stmt::Jump(target, _) | Stmt::Branch { target, .. } = stmt {
                jumps_left[target.0 as usize] += 1;
            }
        }
        for &stmt in &self.body.stmts {
            match stmt {
                Stmt::Eval(expr)
                | Stmt::Branch { condition: expr, .. }
                | Stmt::Return(Some(expr), _) => self.visit(expr),
                Stmt::State { frame, next } => self.visit_all(&[frame, next]),
                Stmt::Label(label) => self.arrive(label, jumps_left[label.0 as usize] > 0),
                Stmt::Jump(..) | Stmt::Return(None, _) => {}
            }
            if let Stmt::Jump(target, _) | Stmt::Branch { target, .. } = stmt {
                jumps_left[target.0 as usize] -= 1;
                self.jump(target);
            }
            if let Stmt::Jump(..) | Stmt::Return(..) = stmt {
                self.is_reachable = false;
                self.set.clone_from(&self.everything);
            }
        }
    }

    fn arrive(&mut self, Label(label): Label, is_jumped_back_to: bool) {
        if let Some(from_jumps) = self.at_label[label as usize].take() {
            self.set.intersect(&from_jumps);
            self.is_reachable = true;
        }
        self.is_passed[label as usize] = true;
        if is_jumped_back_to {
            self.at_label[label as usize] = Some(self.set.clone());
        }
    }

    fn jump(&mut self, Label(label): Label) {
        match &mut self.at_label[label as usize] {
            Some(assumed) if self.is_passed[label as usize] => {
                for ((doubt, assumed), set) in
                    self.must_zero.0.iter_mut().zip(&assumed.0).zip(&self.set.0)
                {
                    *doubt |= assumed & !set;
                }
            }
            Some(earlier) => earlier.intersect(&self.set),
            none if self.is_reachable => *none = Some(self.set.clone()),
            None => {}
        }
    }

    /// The local that an expression is, and its words in the sets, if it is followed.
    fn words_of(&self, expr: ExprId) -> Option<(LocalId, std::ops::Range<u32>)> {
        let expr = self.body.exprs[expr];
        let ExprKind::Variable(Variable::Local(local), offset) = expr.kind else { return None };
        let start = self.starts[local.index()]? + offset;
        Some((local, start..start + self.types.words(expr.ty)))
    }

    fn visit_all(&mut self, exprs: &[ExprId]) {
        exprs.iter().for_each(|&expr| self.visit(expr));
    }

    fn visit(&mut self, expr: ExprId) {
        match self.body.exprs[expr].kind {
            ExprKind::Constant(_) | ExprKind::Bound => {}
            ExprKind::Variable(..) => self.read(expr),
            ExprKind::Part(a, _)
            | ExprKind::Dereference(a)
            | ExprKind::AddressOf(a)
            | ExprKind::Operation(_, a, None) => self.visit(a),
            ExprKind::Field { entity: a, field: b }
            | ExprKind::Element { array: a, index: b, .. }
            | ExprKind::Operation(_, a, Some(b))
            | ExprKind::Sequence(a, b)
            | ExprKind::Byte { text: a, index: b }
            | ExprKind::Update { place: a, value: b, .. }
            | ExprKind::Let { value: a, body: b, .. } => self.visit_all(&[a, b]),
            ExprKind::Vector(parts) => self.visit_all(&parts),
            ExprKind::Call(callee, arguments) => {
                self.visit(callee);
                self.visit_all(&self.body.expr_lists[arguments]);
            }
            ExprKind::Choice { condition, then, otherwise } => {
                self.visit(condition);
                let before = self.set.clone();
                self.visit(then);
                let after_then = std::mem::replace(&mut self.set, before);
                self.visit(otherwise);
                self.set.intersect(&after_then);
            }
            ExprKind::Assign { place, value } => match self.words_of(place) {
                Some((_, words)) => {
                    self.visit(value);
                    words.for_each(|word| self.set.insert(word));
                }
                None => self.visit_all(&[place, value]),
            },
        }
    }

    fn read(&mut self, variable: ExprId) {
        let Some((local, words)) = self.words_of(variable) else { return };
        for word in words {
            if !self.set.contains(word) && !self.must_zero.contains(word) {
                self.must_zero.insert(word);
                self.early_reads.push((local, self.body.exprs[variable].span));
            }
        }
    }

    /// [`Flow::must_zero`] as offsets among the function's locals.
    fn unset_words(&self) -> Vec<u32> {
        let followed = self
            .body
            .locals
            .values()
            .zip(&self.starts)
            .filter_map(|(local, start)| Some((local, (*start)?)));
        let words = followed.flat_map(|(local, start)| {
            (0..self.types.words(local.ty)).map(move |word| (local.offset + word, start + word))
        });
        words.filter(|&(_, bit)| self.must_zero.contains(bit)).map(|(offset, _)| offset).collect()
    }
}
