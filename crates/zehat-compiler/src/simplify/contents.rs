//! The value that each variable is known to hold.
//!
//! Every branch and jump takes a copy. Copies share what they have in common, so that taking and comparing them costs
//! only as much as they differ.

use std::rc::Rc;

use zehat_ir::{Value, Variable};

const DIGIT_BITS: u32 = 4;
const WIDTH: usize = 1 << DIGIT_BITS;

/// A tree that is indexed by the digits of a variable's number.
#[derive(Clone)]
pub(super) enum Contents {
    Leaf(Rc<[Option<Value>; WIDTH]>),
    /// With the bits of the digits below it.
    Branch(u32, Rc<[Contents; WIDTH]>),
}

impl Contents {
    pub fn unknown(variables: usize) -> Self {
        let (mut tree, mut bits) = (Self::Leaf(Rc::default()), DIGIT_BITS);
        while variables > 1 << bits {
            tree = Self::Branch(bits, Rc::new(std::array::from_fn(|_| tree.clone())));
            bits += DIGIT_BITS;
        }
        tree
    }

    pub fn get(&self, variable: Variable) -> Option<Value> {
        match self {
            Self::Leaf(values) => values[variable.index() % WIDTH],
            Self::Branch(bits, parts) => parts[(variable.index() >> bits) % WIDTH].get(variable),
        }
    }

    pub fn set(&mut self, variable: Variable, value: Option<Value>) {
        match self {
            Self::Leaf(values) => Rc::make_mut(values)[variable.index() % WIDTH] = value,
            Self::Branch(bits, parts) => Rc::make_mut(parts)[(variable.index() >> *bits) % WIDTH].set(variable, value),
        }
    }

    /// The variables of which two copies know different things, in order.
    pub fn differences(&self, other: &Self) -> Vec<Variable> {
        let mut found = Vec::new();
        self.compare(other, 0, &mut found);
        found
    }

    fn compare(&self, other: &Self, first: usize, found: &mut Vec<Variable>) {
        match (self, other) {
            (Self::Leaf(ours), Self::Leaf(theirs)) if !Rc::ptr_eq(ours, theirs) => {
                found
                    .extend((0..WIDTH).filter(|&at| ours[at] != theirs[at]).map(|at| Variable::from_index(first + at)));
            }
            (Self::Branch(bits, ours), Self::Branch(_, theirs)) if !Rc::ptr_eq(ours, theirs) => {
                (0..WIDTH).for_each(|at| ours[at].compare(&theirs[at], first + (at << bits), found));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_differs_just_where_it_was_set() {
        for len in [1, 16, 17, 256, 257, 5000] {
            let (all, changed) = ((0..len).map(Variable::from_index), (0..len).rev().step_by(7).rev());
            let mut original = Contents::unknown(len);
            all.clone().for_each(|it| original.set(it, Some(Value::from_index(it.index()))));
            let (mut copy, changed) = (original.clone(), Vec::from_iter(changed.map(Variable::from_index)));
            changed.iter().for_each(|&it| copy.set(it, None));
            assert_eq!(copy.differences(&original), changed);
            assert!(all.into_iter().all(|it| original.get(it) == Some(Value::from_index(it.index()))));
        }
    }
}
