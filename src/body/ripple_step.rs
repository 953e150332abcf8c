//! Advances each body's ripples by whole ticks, as the clock passes them.

use std::sync::Arc;

use bevy::{platform::time::Instant, prelude::*};

use super::{Body, Ripples, WaterClock, timeline::Timeline};
use crate::{
    cpu_time::{CpuTime, WaterStage},
    parallel,
    settings::limits::DEPTH,
    waves::ripples::{Medium, RATE, RippleFrame},
};

/// The damping of a field whose pool has changed size.
const RESIZED_DAMPING: f64 = 1.0;

/// What a field that is over its budget keeps of its height in each tick. It is gone in about half a second.
const FADE: f32 = 0.7;

/// The most ticks that ripples catch up in a step, or wait for a clock that has gone back. Further off, the clock has been set.
const MAX_TICKS: i64 = 16;

/// Ticks for which ripples wait after the clock has been set away from them, since the right one may be about to arrive.
const GRACE: i64 = 2;

impl Ripples {
    /// The ticks to simulate now that the clock has passed the tick `now`.
    fn take_due(&mut self, now: i64, is_replaying: bool) -> i64 {
        if (now - (self.tick - self.skew)).abs() < (now - self.tick).abs().min(4 * MAX_TICKS) {
            (self.tick, self.skew) = (self.tick - self.skew, 0);
            let due = (now - self.tick).max(0);
            self.tick += due;
            return due;
        }
        let behind = now - self.tick;
        if (behind < -MAX_TICKS && !is_replaying) || behind > 8 * MAX_TICKS {
            (self.tick, self.skew) = (now + GRACE, self.skew + behind + GRACE);
            return 0;
        }
        self.tick = self.tick.max(now);
        behind.clamp(0, MAX_TICKS)
    }
}

pub(super) fn step(
    mut bodies: Query<(&mut Body, &mut Ripples)>,
    (clock, timeline): (Res<WaterClock>, Res<Timeline>),
    (mut mask, mut fading, mut alive): (Local<Vec<bool>>, Local<Vec<usize>>, Local<Vec<bool>>),
    mut cpu_time: ResMut<CpuTime>,
) {
    let (start, time) = (Instant::now(), clock.seconds());
    let tick = (time * RATE).floor() as i64;
    for (mut body, mut ripples) in &mut bodies {
        if ripples.fields.is_empty() {
            let calm = ripples.bypass_change_detection();
            (calm.tick, calm.skew) = (tick, 0);
            if body.now.model.ripples.is_some() {
                body.edit_surface().ripples = None;
            }
            continue;
        }
        let (model, basin, settings) = (&body.now.model, body.basin(), &body.settings);
        let flow = &model.state(time).flow;
        // A river's ripples are in its flow's coordinates, and end at its banks.
        let seafloor = basin.seafloor.as_ref().filter(|_| basin.domain.course().is_none());
        let due = ripples.bypass_change_detection().take_due(tick, timeline.is_replaying);
        for then in (tick + 1 - due..=tick).map(|tick| tick as f64 / RATE) {
            // In steps of 2%, so that a moving tide seldom makes the fields work their waves out again.
            let depth = (settings.depth + flow.tide(time)).max(*DEPTH.start());
            let depth = ((depth.log2() * 32.0).round() / 32.0).exp2();
            basin.pool_mask(&mut mask);
            let is_crowded = ripples.is_crowded();
            fading.clear();
            fading.extend(ripples.over_budget());
            alive.resize(ripples.fields.len(), true);
            let (mask, fading, jobs) =
                (&*mask, &*fading, ripples.fields.iter_mut().zip(&mut *alive).enumerate());
            parallel::for_each(jobs.len() > 1, jobs, |(index, (owned, alive))| {
                let fits = basin.fits(&owned.field);
                if fits {
                    owned.field.confine(mask);
                }
                if let Some(seafloor) = seafloor {
                    owned.field.reflect(
                        seafloor,
                        basin.ripple_origin(flow.drift(then)),
                        flow.tide(then) as f32,
                        owned.maker.is_some(),
                    );
                }
                if fading.contains(&index) || is_crowded && owned.is_abandoned() {
                    owned.field.scale(FADE);
                }
                *alive = owned.field.tick(Medium {
                    depth,
                    damping: if fits { settings.ripple_damping } else { RESIZED_DAMPING },
                });
            });
            let mut alive = alive.iter();
            ripples.fields.retain(|_| alive.next() == Some(&true));
        }
        let fields =
            ripples.fields.iter().map(|owned| (&owned.field, owned.maker.map(Entity::to_bits)));
        let share = (time * RATE - ripples.tick as f64).clamp(0.0, 1.0) as f32;
        let frame = RippleFrame::new(fields, basin.ripple_origin(flow.drift(time)), share);
        if model.ripples.as_deref() != Some(&frame) {
            body.edit_surface().ripples = (!frame.fields.is_empty()).then(|| Arc::new(frame));
        }
    }
    cpu_time.add_since(WaterStage::Ripples, start);
}
