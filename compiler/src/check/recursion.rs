//! Finds the pointers to locals that recursion would spoil.
//!
//! A local has one address. When its function is entered again, the VM puts the old value aside,
//! so a pointer from the outer call then reaches the inner call's variable.

use hashbrown::HashSet;

use super::Checker;
use crate::arena::Key;
use crate::program::{ExprKind, FunctionId, Variable};
use crate::source::Span;
use crate::{Code, Target};

/// In the graph of calls, this node stands between each call through a variable and each function
/// that is used as a value. The functions are numbered after it.
const INDIRECT: usize = 0;

fn node(function: FunctionId) -> usize {
    function.index() + 1
}

#[derive(Default)]
pub struct Calls {
    edges: Vec<(usize, usize)>,
    /// Each pointer to a local: its function, the node that it is passed to (or the function's own,
    /// if it is kept), and where it is taken.
    pointers: Vec<(usize, usize, Span)>,
}

impl Checker<'_> {
    /// Notes what the current body calls, and the pointers to its locals.
    pub(super) fn record_calls(&mut self, function: FunctionId) {
        if self.target != Target::Fte {
            return;
        }
        let (own, exprs) = (node(function), &self.body.exprs);
        let mut calls = std::mem::take(&mut self.calls);
        // An operand comes before whatever uses it, so going backwards meets a call first.
        let mut is_seen = vec![false; exprs.len()];
        let points_to_local = |kind| matches!(kind, ExprKind::AddressOf(place) if matches!(self.root(place), ExprKind::Variable(Variable::Local(_), _)));
        for id in (0..exprs.len()).rev().map(Key::new) {
            let expr = exprs[id];
            match expr.kind {
                _ if is_seen[id.index()] => {}
                ExprKind::Call(callee, arguments) => {
                    let target = self.direct_function(callee).map_or(INDIRECT, node);
                    is_seen[callee.index()] = true;
                    calls.edges.push((own, target));
                    for &argument in &self.body.expr_lists[arguments] {
                        let source = self.root_id(argument);
                        if points_to_local(exprs[source].kind) {
                            is_seen[source.index()] = true;
                            calls.pointers.push((own, target, exprs[source].span));
                        }
                    }
                }
                kind if points_to_local(kind) => calls.pointers.push((own, own, expr.span)),
                _ => {
                    calls.edges.extend(self.direct_function(id).map(|used| (INDIRECT, node(used))))
                }
            }
        }
        self.calls = calls;
    }

    pub fn check_pointers_to_locals(&mut self) {
        let Calls { edges, pointers } = std::mem::take(&mut self.calls);
        if pointers.is_empty() {
            return;
        }
        let components = components(self.program.functions.len() + 1, &edges);
        let on_cycles = edges.iter().filter(|&&(from, to)| components[from] == components[to]);
        let recursive: HashSet<_> = on_cycles.map(|&(from, _)| from).collect();
        for (own, receiver, span) in pointers {
            if components[own] == components[receiver] && recursive.contains(&own) {
                let name = self.show(self.program.functions[FunctionId::new(own - 1)].name.symbol);
                let message = format!(
                    "`{name}` can be entered again while this pointer is in use, and it then points to the inner call's local"
                );
                self.report(Code::RecursivePointer, span, message);
            }
        }
    }
}

/// Kosaraju's algorithm: a number for each node, the same for those that can reach each other.
fn components(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let (mut forward, mut backward) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for &(from, to) in edges {
        forward[from].push(to);
        backward[to].push(from);
    }
    let (mut finished, mut is_seen) = (Vec::new(), vec![false; count]);
    for start in 0..count {
        search(start, &mut forward, &mut is_seen, |node| finished.push(node));
    }
    is_seen.fill(false);
    let mut components = vec![0; count];
    for &start in finished.iter().rev() {
        search(start, &mut backward, &mut is_seen, |node| components[node] = start);
    }
    components
}

/// Goes depth first through the nodes not yet seen, using up their edges.
fn search(
    start: usize,
    edges: &mut [Vec<usize>],
    is_seen: &mut [bool],
    mut finish: impl FnMut(usize),
) {
    let mut is_new = |node: usize| !std::mem::replace(&mut is_seen[node], true);
    let mut path = Vec::from_iter(is_new(start).then_some(start));
    while let Some(&node) = path.last() {
        match edges[node].pop() {
            Some(next) => path.extend(is_new(next).then_some(next)),
            None => {
                path.pop();
                finish(node);
            }
        }
    }
}
