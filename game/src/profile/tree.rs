//! The time spent under each distinct stack of calls, which is what a flame graph draws.

use std::fmt::Write;
use std::time::Duration;

use hashbrown::HashMap;

use super::Row;

/// Recursion can make a new stack at every call. Past this many, a new one counts as its caller.
const MAX_NODES: usize = 100_000;

pub type NodeId = usize;

struct Node {
    parent: Option<NodeId>,
    row: Row,
    own: Duration,
}

#[derive(Default)]
pub struct CallTree {
    nodes: Vec<Node>,
    children: HashMap<(Option<NodeId>, Row), NodeId>,
}

impl CallTree {
    /// The node for a call of `row` from `parent`, or from the host.
    pub fn child(&mut self, parent: Option<NodeId>, row: Row) -> NodeId {
        match (self.children.get(&(parent, row)), parent) {
            (Some(&known), _) => known,
            (None, Some(caller)) if self.nodes.len() >= MAX_NODES => caller,
            (None, _) => {
                self.children.insert((parent, row), self.nodes.len());
                self.nodes.push(Node { parent, row, own: Duration::ZERO });
                self.nodes.len() - 1
            }
        }
    }

    pub fn charge(&mut self, node: NodeId, time: Duration) {
        self.nodes[node].own += time;
    }

    /// A line for each stack: the labels of its rows, outermost first, and its own nanoseconds.
    pub fn folded(&self, labels: &[String]) -> String {
        let mut text = String::new();
        for node in &self.nodes {
            let callers = std::iter::successors(Some(node), |node| Some(&self.nodes[node.parent?]));
            let mut stack: Vec<&str> = callers.map(|node| &*labels[node.row]).collect();
            stack.reverse();
            let _ = writeln!(text, "{} {}", stack.join(";"), node.own.as_nanos());
        }
        text
    }
}
