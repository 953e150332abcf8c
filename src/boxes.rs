//! A tree of boxes, for finding the few things that are at a place.

use std::ops::Range;

use bevy::{math::FloatOrd, prelude::*};

/// Things to a leaf.
const LEAF: usize = 4;

pub(crate) struct Boxes<T> {
    /// Each before its two halves.
    branches: Vec<Branch>,
    things: Vec<(Rect, T)>,
}

struct Branch {
    bounds: Rect,
    things: Range<usize>,
    /// The next branch that is not part of this one.
    after: usize,
}

impl<T> Default for Boxes<T> {
    fn default() -> Self {
        Self { branches: Vec::new(), things: Vec::new() }
    }
}

impl<T: Copy> Boxes<T> {
    pub fn new(things: Vec<(Rect, T)>) -> Self {
        let mut tree = Self { branches: Vec::new(), things };
        if !tree.things.is_empty() {
            tree.grow(0..tree.things.len());
        }
        tree
    }

    fn grow(&mut self, range: Range<usize>) {
        let (own, things) = (self.branches.len(), &mut self.things[range.clone()]);
        let bounds = things.iter().fold(Rect::EMPTY, |all, (bounds, _)| all.union(*bounds));
        self.branches.push(Branch { bounds, things: range.clone(), after: 0 });
        if things.len() > LEAF {
            let centres =
                things.iter().fold(Rect::EMPTY, |all, (it, _)| all.union_point(it.center()));
            let (half, axis) = (things.len() / 2, centres.size().max_position());
            things.select_nth_unstable_by_key(half, |(bounds, _)| FloatOrd(bounds.center()[axis]));
            self.grow(range.start..range.start + half);
            self.grow(range.start + half..range.end);
        }
        self.branches[own].after = self.branches.len();
    }

    pub fn is_empty(&self) -> bool {
        self.things.is_empty()
    }

    /// Each thing whose box passes a test. Any box around one that passes must pass too.
    #[inline(always)]
    pub fn passing(&self, passes: impl Fn(&Rect) -> bool) -> impl Iterator<Item = T> {
        let (mut index, mut leaf) = (0, self.things[..0].iter());
        std::iter::from_fn(
            #[inline(always)]
            move || loop {
                if let Some((_, thing)) = leaf.find(|(bounds, _)| passes(bounds)) {
                    return Some(*thing);
                }
                let branch = self.branches.get(index)?;
                let is_passed = passes(&branch.bounds);
                if is_passed && branch.things.len() <= LEAF {
                    leaf = self.things[branch.things.clone()].iter();
                }
                index = if is_passed { index + 1 } else { branch.after };
            },
        )
    }

    /// Each thing whose box overlaps or touches `area`.
    #[inline(always)]
    pub fn touching(&self, area: Rect) -> impl Iterator<Item = T> {
        self.passing(move |bounds| touches(*bounds, area))
    }

    /// The thing with the least `squared` distance, which for none is less than that to its box.
    pub fn nearest(&self, point: Vec2, squared: impl Fn(T) -> f32) -> T {
        let mut best = (f32::INFINITY, self.things[0].1);
        self.search(0, point, &squared, &mut best);
        best.1
    }

    fn search(&self, index: usize, point: Vec2, squared: &impl Fn(T) -> f32, best: &mut (f32, T)) {
        let things = &self.things[self.branches[index].things.clone()];
        if things.len() <= LEAF {
            for (distance, thing) in things.iter().map(|(_, thing)| (squared(*thing), *thing)) {
                *best = if distance < best.0 { (distance, thing) } else { *best };
            }
            return;
        }
        let [a, b] = [index + 1, self.branches[index + 1].after]
            .map(|half| (distance_squared(self.branches[half].bounds, point), half));
        for (distance, half) in if a.0 <= b.0 { [a, b] } else { [b, a] } {
            if distance < best.0 {
                self.search(half, point, squared, best);
            }
        }
    }
}

pub(crate) fn distance_squared(Rect { min, max }: Rect, point: Vec2) -> f32 {
    Aabb2d { min, max }.closest_point(point).distance_squared(point)
}

#[inline(always)]
pub(crate) fn touches(a: Rect, b: Rect) -> bool {
    a.min.cmple(b.max).all() && a.max.cmpge(b.min).all()
}
