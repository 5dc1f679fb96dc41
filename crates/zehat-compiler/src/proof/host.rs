//! Numbers and conditions that depend on nothing but what the host knows at a dispatch.

use std::collections::HashMap;

use zehat_ir::{Axis, Param, Type};

use super::interval::Interval;
use super::poly::{Atom, Poly};

/// What a host atom stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Quantity {
    Input(Input),
    /// Rounded down. It means something only if the divisor is at least one.
    Quotient(Poly, Poly),
    Min(Poly, Poly),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Input {
    Scalar(Param, Type),
    Len(Param),
    /// Of a buffer in its allocation, in bytes.
    Offset(Param),
    GlobalSize(Axis),
    LocalSize(Axis),
    GroupCount(Axis),
}

/// A condition. It is always safe to take one as false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct When(u32);

impl When {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Constant(bool),
    NotNegative(Poly),
    /// Is a multiple of this power of two.
    Multiple(Poly, i64),
    And(When, When),
    Or(When, When),
    /// A hypothesis whose proof may use it.
    Pending(u32),
}

/// Bounds the recursion of everything that reads a condition.
const DEEPEST: u32 = 96;

pub(super) struct Host {
    quantities: Vec<(Quantity, Interval)>,
    atoms: HashMap<Quantity, Atom>,
    /// Each with its depth, and whether a hypothesis is part of it.
    nodes: Vec<(Node, u32, bool)>,
    conditions: HashMap<Node, When>,
    proofs: HashMap<When, When>,
}

impl Host {
    pub fn new() -> Self {
        let nodes = [false, true].map(|truth| (Node::Constant(truth), 0, false)).into();
        Self {
            quantities: Vec::new(),
            atoms: HashMap::new(),
            nodes,
            conditions: HashMap::new(),
            proofs: HashMap::new(),
        }
    }

    pub fn atom(&mut self, quantity: Quantity, range: Interval) -> Poly {
        if range.low == range.high {
            return range.low.into();
        }
        let atom = self.atoms.entry(quantity.clone()).or_insert_with(|| {
            self.quantities.push((quantity, range));
            Atom::Host(self.quantities.len() as u32 - 1)
        });
        (*atom).into()
    }

    pub fn quantity(&self, number: u32) -> &(Quantity, Interval) {
        &self.quantities[number as usize]
    }

    pub fn node(&self, when: When) -> &Node {
        &self.nodes[when.0 as usize].0
    }

    pub fn condition(&mut self, node: Node) -> When {
        let (depth, pending) = match node {
            Node::And(a, b) | Node::Or(a, b) => {
                let [a, b] = [a, b].map(|part| &self.nodes[part.0 as usize]);
                (a.1.max(b.1) + 1, a.2 || b.2)
            }
            _ => (0, matches!(node, Node::Pending(_))),
        };
        if depth > DEEPEST {
            return When::NEVER;
        }
        *self.conditions.entry(node.clone()).or_insert_with(|| {
            self.nodes.push((node, depth, pending));
            When(self.nodes.len() as u32 - 1)
        })
    }

    pub fn and(&mut self, a: When, b: When) -> When {
        match (a, b) {
            (When::NEVER, _) | (_, When::ALWAYS) => a,
            (When::ALWAYS, _) | (_, When::NEVER) => b,
            _ if a == b || matches!(*self.node(a), Node::And(x, y) if x == b || y == b) => a,
            _ => self.condition(Node::And(a, b)),
        }
    }

    /// The host tries `a` first.
    pub fn or(&mut self, a: When, b: When) -> When {
        match (a, b) {
            (When::ALWAYS, _) | (_, When::NEVER) => a,
            (When::NEVER, _) | (_, When::ALWAYS) => b,
            _ if a == b || matches!(*self.node(a), Node::Or(x, y) if x == b || y == b) => a,
            _ => self.condition(Node::Or(a, b)),
        }
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = When>) -> When {
        let mut parts: Vec<_> = parts.into_iter().collect();
        // In pairs, so that many make no deep chain.
        while parts.len() > 1 {
            parts = parts.chunks(2).map(|pair| self.and(pair[0], pair[pair.len() - 1])).collect();
        }
        parts.pop().unwrap_or(When::ALWAYS)
    }

    pub fn suppose(&mut self) -> When {
        self.condition(Node::Pending(self.nodes.len() as u32))
    }

    /// Closes an induction: the hypothesis holds whenever its step can be proved from it.
    pub fn conclude(&mut self, hypothesis: When, step: When) {
        let proof = self.substitute(step, &mut HashMap::from([(hypothesis, When::ALWAYS)]), 0);
        self.proofs.insert(hypothesis, proof);
    }

    /// The condition with each concluded hypothesis replaced by its proof.
    pub fn resolve(&mut self, when: When) -> When {
        self.substitute(when, &mut HashMap::new(), 0)
    }

    fn substitute(&mut self, when: When, done: &mut HashMap<When, When>, depth: u32) -> When {
        if let Some(known) = done.get(&when) {
            return *known;
        }
        let result = match self.nodes[when.0 as usize] {
            (_, _, false) => return when,
            _ if depth > 2 * DEEPEST => When::NEVER,
            (Node::And(a, b), ..) => {
                let [a, b] = [a, b].map(|part| self.substitute(part, done, depth + 1));
                self.and(a, b)
            }
            (Node::Or(a, b), ..) => {
                let [a, b] = [a, b].map(|part| self.substitute(part, done, depth + 1));
                self.or(a, b)
            }
            _ => self.proofs.get(&when).copied().map_or(when, |proof| self.substitute(proof, done, depth + 1)),
        };
        done.insert(when, result);
        result
    }
}
