//! A body's ripples: which field each disturbance goes to, and when they tick.

use std::fmt;

use bevy::{
    ecs::entity::MapEntities,
    math::{DVec2, FloatOrd},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{Basin, stored_ripples::Saved};
use crate::{
    settings::limits::{MAX_SPLASHES, MAX_WAKES},
    waves::{
        GRAVITY,
        ripples::{RippleField, RippleGrid},
    },
};

/// Cells to a hull's length, which leaves room for seven lengths of wake. And to a splash's radius.
const HULL_CELLS: f32 = 11.0;
const SPLASH_CELLS: f32 = 2.0;

/// Cells from the middle of a field within which a splash can join it, and its maker can feed it.
const SPLASH_ROOM: f64 = 24.0;
const HULL_ROOM: f64 = 52.0;

/// Cells from the middle of a field to its corners.
const FIELD_REACH: f64 = 90.0;

/// Fields past a budget that can be fading out at once. Any more and the weakest is dropped.
pub(super) const MAX_FADING: usize = 8;

/// Idle hulls start fields while there are fewer wakes than the first, and lose them past the second.
const IDLE_WAKES: [usize; 2] = [MAX_WAKES / 2, MAX_WAKES - MAX_FADING];

/// What a hull is doing to the water.
#[derive(Clone, Copy)]
pub(crate) enum Stirring {
    No,
    /// It bobs or drifts.
    Idly,
    UnderWay,
}

/// Beside each [`Water`](crate::Water): the rings and wakes on it. While it has none, it costs nothing.
///
/// Unlike the other waves, these have a history, which [`WaterSave`](crate::WaterSave) saves with all
/// the rest. Insert the default to calm the water. Each field of ripples takes about 600 kB.
///
/// If you replicate it yourself, map its entities: it names the hulls that make wakes.
#[derive(Component, Clone, Default, Reflect, Serialize, Deserialize, MapEntities)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[component(map_entities)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Ripples {
    /// The last tick that has been simulated.
    pub(super) tick: i64,
    /// Ticks that were added to that to follow a clock which jumped, in case it jumps back.
    pub(super) skew: i64,
    #[entities]
    pub(super) fields: Vec<Owned>,
}

#[derive(Clone, Serialize, Deserialize, MapEntities)]
pub(super) struct Owned {
    /// The hull whose wake it is.
    #[entities]
    pub maker: Option<Entity>,
    pub field: RippleField,
}

impl Owned {
    /// Whether it is a wake that has been taken from its hull, or whose hull was not in a saved game.
    pub fn is_abandoned(&self) -> bool {
        self.maker == Some(Entity::PLACEHOLDER)
    }
}

impl Ripples {
    /// How many fields are being simulated: one for each wake, and one for each place with splashes.
    pub fn fields(&self) -> usize {
        self.fields.len()
    }

    /// The energy of the ripples in joules, in water of this density.
    pub fn energy(&self, density: f64) -> f64 {
        density * GRAVITY * self.fields.iter().map(|owned| owned.field.energy()).sum::<f64>()
    }

    /// Positions are those of `BodyFrame::to_ripple_space`.
    pub(crate) fn splash(&mut self, basin: &Basin, position: DVec2, radius: f32, depth: f32) {
        let layout = basin.ripple_layout(radius / SPLASH_CELLS);
        let suits = |field: &RippleField| {
            (0.4..1.5).contains(&(field.layout().cell().x / layout.cell().x))
                && field.holds(position, SPLASH_ROOM)
        };
        let index = self.find(basin, None, suits).unwrap_or_else(|| {
            // A field that has not been seen yet can go at once, with no jump.
            let (count, weakest) = (self.of_kind(false).count(), self.weakest(false).next());
            if let Some(weakest) = weakest.filter(|it| {
                count >= MAX_SPLASHES + MAX_FADING || self.fields[*it].field.is_unseen()
            }) {
                self.fields.remove(weakest);
            }
            self.add(None, RippleField::new(layout, position))
        });
        self.fields[index].field.splash(position, radius, depth);
    }

    /// A hull's own field. If it has none here, it gets one only if it is stirring.
    pub(crate) fn wake(
        &mut self,
        basin: &Basin,
        maker: Entity,
        length: f32,
        position: DVec2,
        stirring: Stirring,
    ) -> Option<&mut RippleField> {
        let index = self
            .find(basin, Some(maker), |field| field.holds(position, HULL_ROOM))
            .or_else(|| {
                // Past the budget, hulls of one size would take each other's fields in turn. So a new one
                // gets in only if another is much smaller, or has all but died away.
                let count = || self.of_kind(true).count();
                let is_outdone =
                    |(_, field): (_, &RippleField)| field.is_outdone_by(length / HULL_CELLS);
                let has_room = match stirring {
                    Stirring::No => false,
                    Stirring::Idly => count() < IDLE_WAKES[0],
                    Stirring::UnderWay => {
                        count() < MAX_WAKES
                            || count() < MAX_WAKES + MAX_FADING
                                && self.of_kind(true).any(is_outdone)
                    }
                };
                has_room.then(|| {
                    self.add(
                        Some(maker),
                        RippleField::new(basin.ripple_layout(length / HULL_CELLS), position),
                    )
                })
            })?;
        Some(&mut self.fields[index].field)
    }

    /// The height of the highest wave that any other hull has made, in the fields that reach a position.
    pub(crate) fn peak_of_other_wakes(&self, hull: Entity, position: DVec2) -> f32 {
        let others = self.fields.iter().filter(|it| {
            it.maker.is_some_and(|maker| maker != hull) && it.field.holds(position, FIELD_REACH)
        });
        others.map(|owned| owned.field.peak()).fold(0.0, f32::max)
    }

    /// Whether idle hulls must give up their wakes.
    pub(crate) fn is_crowded(&self) -> bool {
        self.fields.len() > IDLE_WAKES[1]
    }

    /// Takes the oldest wakes from idle hulls, so that there is always room for one that gets under way.
    ///
    /// They fade out.
    pub(crate) fn abandon_idle_wakes(&mut self, is_idle: impl Fn(Entity) -> bool) {
        let fed = self.fields.iter().filter(|it| it.maker.is_some() && !it.is_abandoned());
        let excess = fed.count().saturating_sub(IDLE_WAKES[1]);
        let idle = self.fields.iter_mut().filter(|it| it.maker.is_some_and(&is_idle));
        idle.take(excess).for_each(|owned| owned.maker = Some(Entity::PLACEHOLDER));
    }

    /// The newest that suits.
    fn find(
        &self,
        basin: &Basin,
        maker: Option<Entity>,
        suits: impl Fn(&RippleField) -> bool,
    ) -> Option<usize> {
        self.fields.iter().rposition(|owned| {
            owned.maker == maker && basin.fits(&owned.field) && suits(&owned.field)
        })
    }

    fn add(&mut self, maker: Option<Entity>, field: RippleField) -> usize {
        self.fields.push(Owned { maker, field });
        self.fields.len() - 1
    }

    /// The wakes or else the splashes, from the oldest, each with its index.
    fn of_kind(&self, is_wake: bool) -> impl Iterator<Item = (usize, &RippleField)> {
        let alike = self
            .fields
            .iter()
            .enumerate()
            .filter(move |(_, owned)| owned.maker.is_some() == is_wake);
        alike.map(|(index, owned)| (index, &owned.field))
    }

    /// If a kind has reached its budget, the indices of those within it, from the weakest. The newer ones past it are safe.
    fn weakest(&self, is_wake: bool) -> impl Iterator<Item = usize> + use<> {
        let budget = if is_wake { MAX_WAKES } else { MAX_SPLASHES };
        let count = if self.of_kind(is_wake).count() < budget { 0 } else { budget };
        let mut ranked: Vec<_> = self
            .of_kind(is_wake)
            .take(count)
            .map(|(index, field)| (FloatOrd(field.strength()), index))
            .collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, index)| index)
    }

    /// The indices of the fields that are to fade out, to bring each kind back within its budget.
    pub(super) fn over_budget(&self) -> impl Iterator<Item = usize> {
        [(true, MAX_WAKES), (false, MAX_SPLASHES)].into_iter().flat_map(|(is_wake, budget)| {
            let excess = self.of_kind(is_wake).count().saturating_sub(budget);
            (excess > 0).then(|| self.weakest(is_wake).take(excess)).into_iter().flatten()
        })
    }
}

impl fmt::Debug for Ripples {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Ripples").field("fields", &self.fields()).finish_non_exhaustive()
    }
}

impl Basin {
    /// Where the ripples' origin is: at a pool's centre, or as far as the current has carried it.
    pub(super) fn ripple_origin(&self, drift: DVec2) -> DVec2 {
        if self.is_pool() { self.pose.centre.as_dvec2() } else { drift }
    }

    /// The size of a pool that turns wavers in its last bits.
    pub(super) fn fits(&self, field: &RippleField) -> bool {
        match field.layout() {
            RippleGrid::Walled(size) => (size / self.pose.size).abs_diff_eq(Vec2::ONE, 1e-3),
            RippleGrid::Open(_) => !self.is_pool(),
        }
    }

    /// For each node of a pool's field, whether it is in the outline. A rectangle's all are.
    pub(super) fn pool_mask(&self, mask: &mut Vec<bool>) {
        mask.clear();
        if self.is_pool() && self.domain.outline().is_some_and(|outline| !outline.is_rectangle()) {
            let layout = RippleGrid::Walled(self.pose.size);
            let (nodes, corner) = (layout.nodes(), self.pose.centre - self.pose.size / 2.0);
            let places = (0..nodes.y).flat_map(|z| (0..nodes.x).map(move |x| UVec2::new(x, z)));
            let cell = layout.cell();
            mask.extend(
                places
                    .map(|node| self.column((corner + node.as_vec2() * cell).as_dvec2()).is_some()),
            );
        }
    }

    fn ripple_layout(&self, cell: f32) -> RippleGrid {
        if self.is_pool() { RippleGrid::Walled(self.pose.size) } else { RippleGrid::Open(cell) }
    }
}
