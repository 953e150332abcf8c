//! A body's ripples: which field each disturbance goes to, and when they tick.

use std::{fmt, sync::Arc};

use bevy::{ecs::entity::MapEntities, math::DVec2, platform::time::Instant, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Basin, Body, WaterClock};
use crate::{
    cpu_time::{CpuTime, WaterStage},
    parallel,
    settings::{
        SettingError, check,
        limits::{DEPTH, MAX_SPLASHES, MAX_WAKES},
    },
    waves::{
        GRAVITY,
        ripples::{Medium, RATE, RippleField, RippleFrame, RippleGrid},
    },
};

/// Cells to a hull's length, which leaves room for seven lengths of wake. And to a splash's radius.
const HULL_CELLS: f32 = 11.0;
const SPLASH_CELLS: f32 = 2.0;

/// Cells from the middle of a field within which a splash can join it, and its maker can feed it.
const SPLASH_ROOM: f64 = 24.0;
const HULL_ROOM: f64 = 52.0;

/// The damping of a field whose pool has changed size.
const FADING: f64 = 1.0;

/// The most ticks in a step. A clock that is further on has been set, and the ripples carry on from it.
const MAX_TICKS: i64 = 16;

/// Beside each [`Water`](crate::Water): the rings and wakes on it. While it has none, it costs nothing.
///
/// Unlike the other waves, these have a history. To save or roll them back, clone or serialise this,
/// and later insert it and set the [`WaterClock`](crate::WaterClock) to what it read then. Insert the default to calm the
/// water. Each field of ripples takes about 600 kB.
///
/// It names the hulls that make wakes, so map its entities if theirs change.
#[derive(Component, Clone, Default, Reflect, Serialize, Deserialize, MapEntities)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[component(map_entities)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Ripples {
    /// The last that the clock has passed.
    tick: i64,
    #[entities]
    fields: Vec<Owned>,
}

#[derive(Clone, Serialize, Deserialize, MapEntities)]
struct Owned {
    /// The hull whose wake it is.
    #[entities]
    maker: Option<Entity>,
    field: RippleField,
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
        if let Some(field) = self.field(basin, None, suits, Some((layout, position))) {
            field.splash(position, radius, depth);
        }
    }

    /// A hull's own field. If it has none here, it gets one only if it `is_stirring`.
    pub(crate) fn wake(
        &mut self,
        basin: &Basin,
        maker: Entity,
        length: f32,
        position: DVec2,
        is_stirring: bool,
    ) -> Option<&mut RippleField> {
        let new = is_stirring.then(|| (basin.ripple_layout(length / HULL_CELLS), position));
        self.field(basin, Some(maker), |field| field.holds(position, HULL_ROOM), new)
    }

    fn field(
        &mut self,
        basin: &Basin,
        maker: Option<Entity>,
        suits: impl Fn(&RippleField) -> bool,
        or_new: Option<(RippleGrid, DVec2)>,
    ) -> Option<&mut RippleField> {
        let is_found =
            |owned: &Owned| owned.maker == maker && basin.fits(&owned.field) && suits(&owned.field);
        let index = self.fields.iter().rposition(is_found).or_else(|| {
            let alike = self.fields.iter().filter(|owned| owned.maker.is_some() == maker.is_some());
            let has_room = alike.count() < maker.map_or(MAX_SPLASHES, |_| MAX_WAKES);
            let (layout, centre) = or_new.filter(|_| has_room)?;
            self.fields.push(Owned { maker, field: RippleField::new(layout, centre) });
            Some(self.fields.len() - 1)
        })?;
        Some(&mut self.fields[index].field)
    }
}

impl Basin {
    /// Where the ripples' origin is: at a pool's centre, or as far as the current has carried it.
    pub(super) fn ripple_origin(&self, drift: DVec2) -> DVec2 {
        if self.is_pool() { self.pose.centre.as_dvec2() } else { drift }
    }

    /// The size of a pool that turns wavers in its last bits.
    fn fits(&self, field: &RippleField) -> bool {
        match field.layout() {
            RippleGrid::Walled(size) => (size / self.pose.size).abs_diff_eq(Vec2::ONE, 1e-3),
            RippleGrid::Open(_) => !self.is_pool(),
        }
    }

    /// For each node of a pool's field, whether it is in the outline. A rectangle's all are.
    fn pool_mask(&self, mask: &mut Vec<bool>) {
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

pub(super) fn step(
    mut bodies: Query<(&mut Body, &mut Ripples)>,
    clock: Res<WaterClock>,
    mut mask: Local<Vec<bool>>,
    mut cpu_time: ResMut<CpuTime>,
) {
    let (start, time) = (Instant::now(), clock.seconds());
    let (ticks, tick) = (time * RATE, (time * RATE).floor() as i64);
    for (mut body, mut ripples) in &mut bodies {
        let due = tick
            .saturating_sub(std::mem::replace(&mut ripples.bypass_change_detection().tick, tick));
        let (model, basin, damping) = (&body.now.model, body.basin(), body.settings.ripple_damping);
        if ripples.fields.is_empty() && model.ripples.is_none() {
            continue;
        }
        if due > 0 && !ripples.fields.is_empty() {
            // In steps of 2%, so that a moving tide seldom makes the fields work their waves out again.
            let depth =
                (body.settings.depth + model.waves.state.flow.tide(time)).max(*DEPTH.start());
            let depth = ((depth.log2() * 32.0).round() / 32.0).exp2();
            basin.pool_mask(&mut mask);
            let mut alive = [true; MAX_SPLASHES + MAX_WAKES];
            let jobs = ripples.fields.iter_mut().zip(&mut alive);
            parallel::for_each(jobs.len() > 1, jobs, |(Owned { field, .. }, alive)| {
                let damping = if basin.fits(field) { damping } else { FADING };
                *alive = (0..due.min(MAX_TICKS)).all(|_| {
                    if basin.fits(field) {
                        field.confine(&mask);
                    }
                    field.tick(Medium { depth, damping })
                });
            });
            let mut alive = alive.into_iter();
            ripples.fields.retain(|_| alive.next() == Some(true));
        }
        let fields =
            ripples.fields.iter().map(|owned| (&owned.field, owned.maker.map(Entity::to_bits)));
        let frame = RippleFrame::new(
            fields,
            basin.ripple_origin(model.waves.state.flow.drift(time)),
            (ticks - ticks.floor()) as f32,
        );
        if model.ripples.as_deref() != Some(&frame) {
            body.edit_surface().ripples = (!frame.fields.is_empty()).then(|| Arc::new(frame));
        }
    }
    cpu_time.add_since(WaterStage::Ripples, start);
}

impl fmt::Debug for Ripples {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Ripples").field("fields", &self.fields()).finish_non_exhaustive()
    }
}

/// The stored form of [`Ripples`].
#[derive(Serialize, Deserialize)]
#[serde(rename = "Ripples")]
struct Saved {
    version: u32,
    tick: i64,
    fields: Vec<Owned>,
}

impl From<Ripples> for Saved {
    fn from(Ripples { tick, fields }: Ripples) -> Self {
        Self { version: 1, tick, fields }
    }
}

impl TryFrom<Saved> for Ripples {
    type Error = SettingError;

    fn try_from(Saved { version, tick, fields }: Saved) -> Result<Self, SettingError> {
        check("version", version, 1..=1)?;
        let wakes = fields.iter().filter(|owned| owned.maker.is_some()).count();
        check("wakes", wakes, 0..=MAX_WAKES)?;
        check("splashes", fields.len() - wakes, 0..=MAX_SPLASHES)?;
        match fields.iter().position(|owned| !owned.field.is_sound()) {
            Some(index) => Err(SettingError::new(
                format_args!("fields[{index}]"),
                "damaged",
                "as the plugin stored it",
            )),
            None => Ok(Self { tick, fields }),
        }
    }
}
