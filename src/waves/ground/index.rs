//! A spatial index of pieces that shares all but the edited part with its earlier versions.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{
    math::{DVec2, Rect},
    platform::collections::HashSet,
};

use super::{Area, Piece};
use crate::boxes::Boxes;

/// The side, in metres, of the squares by which pieces are grouped.
const GROUP: f64 = 512.0;

#[derive(Default)]
pub(crate) struct Ground {
    /// The sum of its pieces'.
    pub(super) fingerprint: u64,
    groups: Vec<Arc<Group>>,
    tree: Boxes<usize>,
}

/// The pieces whose centres are in one square.
struct Group {
    square: [i64; 2],
    bounds: Rect,
    pieces: Vec<Arc<Piece>>,
    tree: Boxes<usize>,
}

impl Ground {
    pub fn new(pieces: impl IntoIterator<Item = Arc<Piece>>) -> Self {
        Self::default().edited(&[], pieces)
    }

    /// A copy without some pieces and with some others.
    pub fn edited(
        &self,
        removed: &[Arc<Piece>],
        added: impl IntoIterator<Item = Arc<Piece>>,
    ) -> Self {
        let square =
            |piece: &Piece| (piece.bounds().centre() / GROUP).floor().as_i64vec2().to_array();
        let mut touched: BTreeMap<_, Vec<_>> =
            removed.iter().map(|it| (square(it), Vec::new())).collect();
        let mut fingerprint =
            removed.iter().fold(self.fingerprint, |sum, it| sum.wrapping_sub(it.fingerprint));
        for piece in added {
            fingerprint = fingerprint.wrapping_add(piece.fingerprint);
            touched.entry(square(&piece)).or_default().push(piece);
        }
        let removed: HashSet<_> = removed.iter().map(Arc::as_ptr).collect();
        let mut groups = Vec::with_capacity(self.groups.len() + touched.len());
        for group in &self.groups {
            match touched.get_mut(&group.square) {
                Some(pieces) => pieces.extend(
                    group.pieces.iter().filter(|it| !removed.contains(&Arc::as_ptr(it))).cloned(),
                ),
                None => groups.push(group.clone()),
            }
        }
        for (square, pieces) in touched.into_iter().filter(|(_, pieces)| !pieces.is_empty()) {
            let boxes: Vec<_> = pieces.iter().map(|piece| piece.bounds().into()).zip(0..).collect();
            let bounds = boxes.iter().fold(Rect::EMPTY, |all, (it, _)| all.union(*it));
            groups.push(Arc::new(Group { square, bounds, pieces, tree: Boxes::new(boxes) }));
        }
        let tree = Boxes::new(groups.iter().map(|group| group.bounds).zip(0..).collect());
        Self { fingerprint, groups, tree }
    }

    /// The pieces whose boxes touch an area.
    #[inline]
    pub(super) fn touching(&self, area: Area) -> impl Iterator<Item = &Arc<Piece>> {
        let area = area.measured_from(DVec2::ZERO);
        self.tree.touching(area).flat_map(move |group| {
            let Group { pieces, tree, .. } = &*self.groups[group];
            tree.touching(area).map(|piece| &pieces[piece])
        })
    }
}
