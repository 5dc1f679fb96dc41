//! Writes a function's blocks out as nested blocks, branches and loops.

use std::collections::HashMap;
use std::rc::Rc;

use zehat_ir::{Label, Op, Type, Variable};

use super::counted::Counted;
use super::facts::{CallSite, Context, Meeting};
use super::graph::{Graph, Node};
use super::join::Join;
use super::{Cause, Flow, Stop, Term, Translator, Val};
use crate::llvm::{BlockId, Function, Local, Operand, Terminator, Ty, Typed};

/// Where a jump leads, and the phis that it brings values for.
struct Target<'e> {
    label: Label,
    joins: Vec<(Local, Join<'e>)>,
    is_reached: bool,
}

/// One inlining of a function.
pub struct Frame<'e, 'm> {
    pub function: Rc<Function<'m>>,
    pub graph: Rc<Graph>,
    pub context: Context,
    pub values: Vec<Option<Val<'e>>>,
    /// Of the open blocks, by the node that follows each.
    breaks: HashMap<Node, Target<'e>>,
    /// Of the open loops, by their headers, and of the blocks behind a dispatcher.
    repeats: HashMap<Node, Target<'e>>,
    /// The header of each open `For`, by the block whose test it stands for.
    counted: HashMap<BlockId, BlockId>,
    selectors: HashMap<Node, Variable>,
    exit: (Label, Join<'e>, bool),
}

/// Leaves only a refusal.
fn settled(flow: Flow<()>) -> Flow<()> {
    if let Err(Stop::Diverged) = flow { Ok(()) } else { flow }
}

impl<'e, 'm> Translator<'e, 'm> {
    pub(super) fn inline(
        &mut self,
        function: Rc<Function<'m>>,
        site: CallSite,
        arguments: Vec<(Ty, Val<'e>)>,
    ) -> Flow<Val<'e>> {
        let is_recursive = self.calls.iter().any(|(outer, _)| outer.name == function.name);
        self.calls.push((function.clone(), None));
        if is_recursive {
            return self.refuse(Cause::Recursion);
        }
        if !function.params.iter().map(|(_, ty)| ty).eq(arguments.iter().map(|(ty, _)| ty)) {
            return self.refuse(Cause::Unknown("a call does not suit its function".to_owned()));
        }
        let graph = self.facts.graphs.entry(function.name).or_insert_with(|| Graph::of(&function).into()).clone();
        let (context, label) = (self.facts.context(site, function.name), self.e.label());
        let exit = (label, Join::new(self.e, (context, Meeting::Result), self.parts(&function.output)?), false);
        let mut values = vec![None; function.locals()];
        function.params.iter().zip(arguments).for_each(|((local, _), (_, value))| values[*local] = Some(value));
        let (breaks, repeats, counted, selectors) = Default::default();
        let frame = &mut Frame { function, graph, context, values, breaks, repeats, counted, selectors, exit };

        let (body, _) = self.e.capture(|| match frame.graph.nodes[0].only_panics {
            true => self.panic(frame, 0, self.e.flag(true)),
            false => self.node(frame, 0),
        })?;
        self.e.push(Op::Block { label, body });
        self.calls.pop();
        if frame.exit.2 { Ok(self.leave(&frame.exit.1)) } else { Err(Stop::Diverged) }
    }

    /// `meeting` tells which of a block's phis are joined, and how.
    fn target(
        &mut self,
        frame: &Frame<'e, 'm>,
        node: Node,
        meeting: impl Fn(Local) -> Option<Meeting>,
    ) -> Flow<Target<'e>> {
        let mut joins = Vec::new();
        for phi in frame.function.blocks.get(node).into_iter().flat_map(|block| &block.phis) {
            if let Some(meeting) = meeting(phi.result) {
                joins.push((phi.result, Join::new(self.e, (frame.context, meeting), self.parts(&phi.ty)?)));
            }
        }
        Ok(Target { label: self.e.label(), joins, is_reached: false })
    }

    fn bring(&mut self, target: &mut Target<'e>, values: &HashMap<Local, Val<'e>>) {
        target.is_reached = true;
        target.joins.iter_mut().for_each(|(phi, join)| self.arrive(join, &values[phi]));
    }

    fn take_from(&mut self, target: &Target<'e>, values: &mut [Option<Val<'e>>]) {
        target.joins.iter().for_each(|(phi, join)| values[*phi] = Some(self.leave(join)));
    }

    /// Appends what `inside` does within a block for each follower, and each follower after its block.
    fn followed(
        &mut self,
        frame: &mut Frame<'e, 'm>,
        followers: &[Node],
        inside: impl FnOnce(&mut Self, &mut Frame<'e, 'm>) -> Flow<()>,
    ) -> Flow<()> {
        for &node in followers {
            let target = self.target(frame, node, |phi| Some(Meeting::Phi(phi)))?;
            frame.breaks.insert(node, target);
            self.e.open();
        }
        settled(inside(self, frame))?;
        for node in followers {
            let target = frame.breaks.remove(node).expect("it was added above");
            self.e.push(Op::Block { label: target.label, body: self.e.close() });
            if target.is_reached {
                self.take_from(&target, &mut frame.values);
                settled(self.node(frame, *node))?;
            }
        }
        Ok(())
    }

    /// Appends a node and all that it dominates. Its phis have the values that they are entered with.
    fn node(&mut self, frame: &mut Frame<'e, 'm>, node: Node) -> Flow<()> {
        let graph = frame.graph.clone();
        if graph.is_header(node) {
            self.followed(frame, &graph.nodes[node].after_loop, |this, frame| this.repeat(frame, node))
        } else {
            self.block(frame, node)
        }
    }

    fn repeat(&mut self, frame: &mut Frame<'e, 'm>, header: Node) -> Flow<()> {
        let counted = self.counted(frame, header)?;
        let is_carried = |phi: &Local| counted.as_ref().is_none_or(|counted| !counted.gives(*phi));
        let mut target = self.target(frame, header, |phi| is_carried(&phi).then_some(Meeting::Carried(phi)))?;
        let first = target.joins.iter().filter_map(|(phi, _)| Some((*phi, frame.values[*phi].clone()?))).collect();
        self.bring(&mut target, &first);
        target.is_reached = false;
        let (label, location) = (target.label, self.e.builder().location);
        frame.counted.extend(counted.as_ref().map(|counted| (counted.latch, header)));
        frame.repeats.insert(header, target);

        // Settling one loop at a time saves a walk over the whole function for each.
        let body = loop {
            let before = self.facts.changes;
            let (body, _) = self.e.capture(|| {
                self.take_from(&frame.repeats[&header], &mut frame.values);
                counted.iter().for_each(|counted| counted.bind(&mut frame.values));
                self.block(frame, header)
            })?;
            if self.facts.changes == before {
                break body;
            }
        };
        let target = frame.repeats.remove(&header).expect("it was added above");
        self.e.builder().location = location;
        let Some(Counted { index, start, end, step, latch, exit, .. }) = counted else {
            self.e.push(Op::Loop { label, body });
            return Ok(());
        };
        frame.counted.remove(&latch);
        let [index, start, end, step] = [index, start, end, step].map(|term| term.value);
        self.e.push(Op::For { label, index, start, end, step, unroll: false, body });
        if target.is_reached { self.fall_out(frame, header, &target, latch, exit) } else { Ok(()) }
    }

    /// Leaves a `For` at its end. What the next turn would have started with is in the variables of the header's phis,
    /// and so needs no others.
    fn fall_out(
        &mut self,
        frame: &mut Frame<'e, 'm>,
        header: BlockId,
        target: &Target<'e>,
        latch: BlockId,
        exit: BlockId,
    ) -> Flow<()> {
        let (function, mut earlier) = (frame.function.clone(), Vec::new());
        for (phi, join) in &target.joins {
            let next = function.blocks[header].phis.iter().find(|it| it.result == *phi).and_then(|it| it.from(latch));
            if let Some(&Typed { value: Operand::Local(next), .. }) = next {
                earlier.push((next, frame.values[next].replace(self.leave(join))));
            }
        }
        let is_only_exit = frame.graph.nodes[header].after_loop == [exit] && !frame.breaks[&exit].is_reached;
        let left = self.edge(frame, latch, exit);
        // Only the code that no other exit leads to may go on using them.
        let is_shared =
            |next| !is_only_exit || function.block_of(next).is_none_or(|block| !frame.graph.is_in_loop(block, header));
        for (next, value) in earlier.into_iter().rev().filter(|(next, _)| is_shared(*next)) {
            frame.values[next] = value;
        }
        left
    }

    fn block(&mut self, frame: &mut Frame<'e, 'm>, node: Node) -> Flow<()> {
        let (function, graph) = (frame.function.clone(), frame.graph.clone());
        let followers = &graph.nodes[node].followers;
        let Some(block) = function.blocks.get(node) else {
            return self.followed(frame, followers, |this, frame| this.dispatch(frame, node));
        };
        for (position, instruction) in block.instructions.iter().enumerate() {
            self.instruction(frame, instruction, (frame.context, node, position))?;
        }
        self.go_to(block.debug);
        self.followed(frame, followers, |this, frame| this.terminator(frame, node, &block.terminator))
    }

    fn selector(&self, frame: &mut Frame<'e, 'm>, dispatcher: Node) -> Variable {
        *frame.selectors.entry(dispatcher).or_insert_with(|| self.e.variable(Type::U32))
    }

    /// The phis of a block behind a dispatcher, which the caller puts back.
    fn entry(&mut self, frame: &mut Frame<'e, 'm>, block: BlockId) -> Flow<Target<'e>> {
        frame.repeats.remove(&block).map_or_else(|| self.target(frame, block, |phi| Some(Meeting::Carried(phi))), Ok)
    }

    fn dispatch(&mut self, frame: &mut Frame<'e, 'm>, dispatcher: Node) -> Flow<()> {
        let (selector, entries) = (self.selector(frame, dispatcher), frame.graph.nodes[dispatcher].successors.clone());
        let chosen = self.e.get(selector);
        for (position, &block) in entries.iter().enumerate() {
            let is_it = if position + 1 == entries.len() { self.e.flag(true) } else { chosen.equals(position as i128) };
            self.when(is_it, |this| {
                let entry = this.entry(frame, block)?;
                this.take_from(&entry, &mut frame.values);
                frame.repeats.insert(block, entry);
                this.node(frame, block)
            })?;
        }
        Ok(())
    }

    /// Appends an arm that ends in a jump. It diverges if the arm is certain.
    fn when(&mut self, condition: Term<'e>, arm: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        match condition.truth() {
            Some(true) => arm(self).and(Err(Stop::Diverged)),
            Some(false) => Ok(()),
            None => {
                let (e, location) = (self.e, self.e.builder().location);
                let (then, _) = e.capture(|| {
                    e.assume(condition);
                    arm(self)
                })?;
                e.builder().location = location;
                e.push(Op::If { condition: condition.value, then, otherwise: Vec::new() });
                e.assume(!condition);
                Ok(())
            }
        }
    }

    fn terminator(&mut self, frame: &mut Frame<'e, 'm>, from: BlockId, terminator: &Terminator<'m>) -> Flow<()> {
        if let Some(&header) = frame.counted.get(&from) {
            return self.edge(frame, from, header);
        }
        let (cases, default) = match terminator {
            Terminator::Jump(to) => (Vec::new(), *to),
            Terminator::Branch(condition, [then, otherwise]) => {
                let condition = self.scalar(frame, condition)?;
                // The lighter arm is nested and the other follows it, which keeps the nesting shallow.
                let weight = |to: BlockId| match &frame.graph.nodes[to] {
                    node if node.only_panics => 0,
                    node if node.rank <= frame.graph.nodes[from].rank => 2,
                    node if node.is_follower => 1,
                    node => 2 + node.weight,
                };
                match weight(*then) <= weight(*otherwise) {
                    true => (vec![(condition, *then)], *otherwise),
                    false => (vec![(!condition, *otherwise)], *then),
                }
            }
            Terminator::Switch(value, cases, _) => {
                let (value, mut targets) = (self.integer(frame, value)?, terminator.targets());
                // The default of a `match` that names every case.
                let blocks = &frame.function.blocks;
                let is_empty = |to: &BlockId| frame.graph.nodes[*to].only_panics && blocks[*to].instructions.is_empty();
                if targets.len() > 1 {
                    targets.pop_if(|to| is_empty(to));
                }
                let (default, mut tests) = (targets.pop().expect("one is left"), Vec::new());
                for to in targets {
                    let mut is_taken = self.e.flag(false);
                    for (case, _) in cases.iter().filter(|(_, target)| *target == to) {
                        is_taken = is_taken | value.equals(self.integer(frame, case)?);
                    }
                    tests.push((is_taken, to));
                }
                (tests, default)
            }
            Terminator::Return(value) => {
                let value = value.as_ref().map(|value| self.value(frame, value)).transpose()?;
                self.arrive(&mut frame.exit.1, &value.unwrap_or_default());
                frame.exit.2 = true;
                self.e.push(Op::Break(frame.exit.0));
                return Ok(());
            }
            Terminator::Unreachable => return self.e.fault(super::panic::UNREACHABLE),
        };
        for (condition, to) in cases {
            if !frame.graph.nodes[to].only_panics {
                self.when(condition, |this| this.edge(frame, from, to))?;
            } else if condition.truth() != Some(false) {
                self.enter(frame, from, to)?;
                self.panic(frame, to, condition)?;
            }
        }
        self.edge(frame, from, default)
    }

    fn incoming(&mut self, frame: &Frame<'e, 'm>, from: BlockId, to: BlockId) -> Flow<Vec<(Local, Val<'e>)>> {
        let values = frame.function.blocks[to].phis.iter().map(|phi| match phi.from(from) {
            Some(value) => Ok((phi.result, self.value(frame, value)?)),
            None => self.refuse(Cause::Unknown("a phi lacks a value".to_owned())),
        });
        values.collect()
    }

    fn enter(&mut self, frame: &mut Frame<'e, 'm>, from: BlockId, to: BlockId) -> Flow<()> {
        self.incoming(frame, from, to)?.into_iter().for_each(|(phi, value)| frame.values[phi] = Some(value));
        Ok(())
    }

    fn edge(&mut self, frame: &mut Frame<'e, 'm>, from: BlockId, to: BlockId) -> Flow<()> {
        let graph = frame.graph.clone();
        if graph.nodes[to].only_panics {
            self.enter(frame, from, to)?;
            return self.panic(frame, to, self.e.flag(true));
        }
        let (values, mut node) = (HashMap::from_iter(self.incoming(frame, from, to)?), to);
        if let Some((dispatcher, position)) = graph.nodes[to].through {
            let mut entry = self.entry(frame, to)?;
            self.bring(&mut entry, &values);
            frame.repeats.insert(to, entry);
            self.e.set(self.selector(frame, dispatcher), self.e.int(Type::U32, position as i128));
            node = dispatcher;
        }
        let (targets, jump): (_, fn(Label) -> Op) = match &graph.nodes[node] {
            info if info.rank <= graph.nodes[from].rank => (&mut frame.repeats, Op::Continue),
            info if info.is_follower => (&mut frame.breaks, Op::Break),
            _ => {
                values.into_iter().for_each(|(phi, value)| frame.values[phi] = Some(value));
                return self.node(frame, node);
            }
        };
        let target = targets.get_mut(&node).expect("a jump is inside what it leaves");
        self.bring(target, &values);
        self.e.push(jump(target.label));
        Ok(())
    }
}
