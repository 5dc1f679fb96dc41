//! Finds the loops of a function, and the place of each block among nested blocks and loops.
//!
//! A cycle with several entries gets a node of its own that all of them go through, and that picks one by a variable.
//! After that, every branch either starts a loop again or leads forwards, and so is a `continue`, a `break` or no jump.

use super::panic;
use crate::llvm::{BlockId, Function};

/// A block, or after those a dispatcher.
pub type Node = usize;

#[derive(Clone, Default)]
pub struct NodeInfo {
    pub successors: Vec<Node>,
    /// A block that only panics is no part of the graph: each branch to it becomes a check.
    pub only_panics: bool,
    /// The dispatcher that every branch to it goes through, and its position among that one's successors.
    pub through: Option<(Node, usize)>,
    /// The header of the innermost loop that holds it, which may be itself.
    innermost: Option<Node>,
    /// For a header, that of the loop around its own.
    outer: Option<Node>,
    /// The nodes that branch back to it.
    pub latches: Vec<Node>,
    /// Branches lead to a higher rank, unless they start a loop again.
    pub rank: usize,
    /// Whether it is reached by a `break`. Otherwise it stands in place of the one branch to it.
    pub is_follower: bool,
    /// What comes after its own branches, in order.
    pub followers: Vec<Node>,
    /// What comes after its loop, in order.
    pub after_loop: Vec<Node>,
    /// How many nodes it dominates.
    pub weight: usize,
}

pub struct Graph {
    pub nodes: Vec<NodeInfo>,
}

impl Graph {
    pub fn of(function: &Function<'_>) -> Self {
        let panics = Vec::from_iter(function.blocks.iter().map(panic::only_panics));
        let node = |id: BlockId| {
            let targets = function.blocks[id].terminator.targets().into_iter();
            NodeInfo {
                successors: targets.filter(|to| !panics[*to]).collect(),
                only_panics: panics[id],
                ..NodeInfo::default()
            }
        };
        let mut graph = Self { nodes: (0..panics.len()).map(node).collect() };
        let reached = graph.postorder(&[0], &mut vec![true; panics.len()]);
        graph.find_loops(&reached, &reached, None);
        graph.place();
        graph
    }

    pub fn is_header(&self, node: Node) -> bool {
        self.nodes[node].innermost == Some(node)
    }

    /// The headers of the loops around a node, from the innermost.
    fn loops(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(self.nodes[node].innermost, |header| self.nodes[*header].outer)
    }

    pub fn is_in_loop(&self, node: Node, header: Node) -> bool {
        self.loops(node).any(|around| around == header)
    }

    /// What the roots reach of the nodes that are `open`, which it closes.
    fn postorder(&self, roots: &[Node], open: &mut [bool]) -> Vec<Node> {
        let (mut order, mut path) = (Vec::new(), Vec::new());
        for &root in roots {
            path.extend(std::mem::take(&mut open[root]).then_some((root, 0)));
            while let Some((node, next)) = path.pop() {
                // Backwards, so that the first successor comes first in the end.
                match self.nodes[node].successors.iter().nth_back(next) {
                    Some(&to) => {
                        path.push((node, next + 1));
                        path.extend(std::mem::take(&mut open[to]).then_some((to, 0)));
                    }
                    None => order.push(node),
                }
            }
        }
        order
    }

    fn predecessors(&self, among: &[Node]) -> Vec<Vec<Node>> {
        let mut predecessors = vec![Vec::new(); self.nodes.len()];
        for &from in among {
            self.nodes[from].successors.iter().for_each(|to| predecessors[*to].push(from));
        }
        predecessors
    }

    /// Finds the cycles in `region`, which is the body of the loop `outer`. `around` is that with its header.
    fn find_loops(&mut self, region: &[Node], around: &[Node], outer: Option<Node>) {
        let mut open = vec![false; self.nodes.len()];
        region.iter().for_each(|node| open[*node] = true);
        let (order, predecessors) = (self.postorder(region, &mut open.clone()), self.predecessors(around));
        for root in order.into_iter().rev() {
            let mut cycle = Vec::from_iter(std::mem::take(&mut open[root]).then_some(root));
            let mut done = 0;
            while let Some(&node) = cycle.get(done) {
                cycle.extend(predecessors[node].iter().filter(|from| std::mem::take(&mut open[**from])));
                done += 1;
            }
            if cycle.len() > 1 || cycle.len() == 1 && predecessors[root].contains(&root) {
                cycle.sort_unstable();
                let is_entry = |node: &Node| predecessors[*node].iter().any(|from| cycle.binary_search(from).is_err());
                let header = match Vec::from_iter(cycle.iter().copied().filter(is_entry))[..] {
                    [only] => only,
                    ref entries => self.add_dispatcher(entries),
                };
                cycle.retain(|node| *node != header);
                let whole = [&cycle[..], &[header]].concat();
                whole.iter().for_each(|node| self.nodes[*node].innermost = Some(header));
                self.nodes[header].outer = outer;
                self.find_loops(&cycle, &whole, Some(header));
            }
        }
    }

    fn add_dispatcher(&mut self, entries: &[Node]) -> Node {
        let dispatcher = self.nodes.len();
        let successors = self.nodes.iter_mut().flat_map(|node| &mut node.successors);
        successors.filter(|to| entries.contains(to)).for_each(|to| *to = dispatcher);
        for (position, entry) in entries.iter().enumerate() {
            self.nodes[*entry].through = Some((dispatcher, position));
        }
        self.nodes.push(NodeInfo { successors: entries.to_vec(), ..NodeInfo::default() });
        dispatcher
    }

    fn place(&mut self) {
        let mut order = self.postorder(&[0], &mut vec![true; self.nodes.len()]);
        order.reverse();
        order.iter().enumerate().for_each(|(rank, node)| self.nodes[*node].rank = rank);
        let (predecessors, mut dominators) = (self.predecessors(&order), vec![0; self.nodes.len()]);
        for &node in &order[1..] {
            let rank = |node: Node| self.nodes[node].rank;
            let (before, latches): (Vec<_>, _) = predecessors[node].iter().partition(|from| rank(**from) < rank(node));
            let common = |mut a: Node, mut b: Node| {
                while a != b {
                    if rank(a) > rank(b) { a = dominators[a] } else { b = dominators[b] }
                }
                a
            };
            let dominator = before.iter().copied().reduce(common).expect("the search came from somewhere");
            dominators[node] = dominator;

            let left = self.loops(dominator).take_while(|header| !self.is_in_loop(node, *header)).last();
            match left {
                Some(header) => self.nodes[header].after_loop.push(node),
                None if before.len() > 1 => self.nodes[dominator].followers.push(node),
                None => {}
            }
            self.nodes[node].is_follower = left.is_some() || before.len() > 1;
            self.nodes[node].latches = latches;
        }
        for &node in order[1..].iter().rev() {
            self.nodes[node].weight += 1;
            self.nodes[dominators[node]].weight += self.nodes[node].weight;
        }
    }
}
