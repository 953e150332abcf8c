//! All that a body's surface is a function of, besides the time, and how a frame is composed from it.

use std::sync::{Arc, Mutex, OnceLock};

use bevy::prelude::*;

use super::{
    basin::Basin,
    forcing::ForcingHistory,
    frame::{BodyFrame, Joint},
    layer::EVERYWHERE,
    layers::{JointLayer, ModifierLayer, PlacedLayer, SeaLayer, SurfLayer},
    span::Span,
    stack::LayerStack,
    state::{WaveModel, WaveState},
};
use crate::{
    parallel::lock,
    waves::{
        ripples::RippleFrame,
        shore::{CoastHistory, Offshore, SurfFrame},
    },
};

/// Seconds ahead for which surf is traced, and how many times a second that is started.
const LOOKAHEAD: f64 = 0.5;
const LOOKAHEAD_RATE: f64 = 8.0;

/// The step edits a copy whenever this is shared, so a snapshot that holds one never changes.
#[derive(Clone)]
pub(crate) struct BodyModel {
    pub basin: Arc<Basin>,
    pub(super) forcing: ForcingHistory,
    pub(super) coasts: CoastHistory,
    pub(super) ripples: Option<Arc<RippleFrame>>,
    pub(super) joints: [Option<Joined>; 2],
    /// Counts all edits, and those that change the surface in the body's frame.
    pub(super) edits: u64,
    pub(super) revision: u64,
    pub(super) cache: Arc<Mutex<FrameCache>>,
}

/// The body that an end of a river joins.
#[derive(Clone)]
pub(super) struct Joined {
    pub body: Entity,
    /// With no joints of its own.
    pub other: Arc<BodyModel>,
    pub span: Span,
    /// The river as it was when the span was measured.
    pub river: Arc<Basin>,
}

/// The last frames of a body, each with its model's `edits`. They keep alive the sea's ticks, which the next will share.
#[derive(Default)]
pub(super) struct FrameCache {
    /// For any other time, and for the clock's.
    pub frames: [Option<(u64, Arc<BodyFrame>)>; 2],
    pub was_read: bool,
}

impl BodyModel {
    pub(super) fn new(basin: Arc<Basin>, waves: Arc<WaveModel>) -> Self {
        Self {
            coasts: CoastHistory::at_rest(basin.coast()),
            basin,
            forcing: ForcingHistory::new(waves),
            ripples: None,
            joints: default(),
            edits: 0,
            revision: 0,
            cache: default(),
        }
    }

    /// The world `y` of the mean level.
    pub fn level(&self, time: f64) -> f32 {
        self.basin.pose.origin.y + self.state(time).flow.tide(time) as f32
    }

    pub(super) fn state(&self, time: f64) -> &WaveState {
        &self.forcing.at(time).waves.state
    }

    /// A frame that `is_live` follows the clock, and starts work on the next in the background.
    pub fn frame(&self, time: f64, is_live: bool) -> Arc<BodyFrame> {
        let previous = {
            let mut cache = lock(&self.cache);
            cache.was_read = true;
            let mut usable = cache.frames[usize::from(is_live)..].iter().flatten();
            if let Some((_, frame)) =
                usable.find(|(edits, frame)| (*edits, frame.waves.time) == (self.edits, time))
            {
                return frame.clone();
            }
            cache.frames[1].clone().filter(|_| is_live)
        };
        let frame =
            Arc::new(self.compose(time, is_live, previous.as_ref().map(|(_, frame)| &**frame)));
        lock(&self.cache).frames[usize::from(is_live)] = Some((self.edits, frame.clone()));
        frame
    }

    /// Lists the layers, in order. Each builds on those before it.
    fn compose(&self, time: f64, is_live: bool, previous: Option<&BodyFrame>) -> BodyFrame {
        let (basin, forcing, level) = (&self.basin, self.forcing.at(time), self.level(time));
        let (state, wind) = (&forcing.waves.state, forcing.waves.state.wind.at(time).as_vec2());
        let waves =
            forcing.waves.at(time, basin.pose.is_endless(), previous.map(|frame| &frame.waves));

        let mut layers = LayerStack::default();
        if let Some(sea) = waves.sea.clone() {
            layers.push(SeaLayer::new(sea, waves.drift, wind.length()));
        }
        if !waves.placed.harmonics().is_empty() {
            layers.push(PlacedLayer { waves: waves.placed.clone(), time });
        }
        let is_carried = !layers.0.is_empty() || basin.pose.is_endless();
        let offshore = |time| Offshore {
            waves: &waves,
            tide: state.flow.tide(time) as f32,
            wind: wind.length(),
        };
        let surf = SurfFrame::new(&self.coasts, offshore(time)).map(Arc::new);
        if let Some(surf) = &surf {
            let turn = |time: f64| (time * LOOKAHEAD_RATE).floor();
            if previous.is_some_and(|it| turn(it.waves.time) != turn(time)) {
                surf.work_ahead(&self.coasts, offshore(time + LOOKAHEAD), time + LOOKAHEAD);
            }
            layers.push(SurfLayer::new(surf.clone(), &waves));
        }
        if let Some(ripples) = &self.ripples {
            layers.0.push(ripples.clone());
        }
        let mut layers = basin.domain.carry(layers);
        let first_local = layers.0.len();
        if let Some(set) = forcing.modifiers.clone() {
            layers.push(ModifierLayer { set, time });
        }
        layers.0.extend(forcing.custom.iter().map(|wave| wave.layer_at(time)));
        let local = LayerStack(layers.0[first_local..].to_vec());

        let (own, [bottom, top]) =
            (layers.extent(EVERYWHERE), basin.domain.levels().unwrap_or_default());
        let reach = own.sideways.extend((own.high - top).max(bottom - own.low)).xzy();
        let joints = self.joints_at(time, is_live);
        for (joint, course) in
            joints.iter().flatten().zip(basin.domain.course().into_iter().cycle())
        {
            layers.push(JointLayer {
                joint: joint.clone(),
                course: course.clone(),
                pose: basin.pose,
                level,
            });
        }

        BodyFrame {
            basin: basin.clone(),
            extent: if joints.iter().any(Option::is_some) {
                layers.extent(EVERYWHERE)
            } else {
                own
            },
            revision: self.revision
                + joints.iter().flatten().map(|it| it.other.revision).sum::<u64>(),
            is_changing: state.is_blending(time)
                || !self.coasts.is_at_rest()
                || (is_carried && state.flow.is_drifting()),
            flow: state.flow.velocity(time).as_vec3(),
            ripples: self.ripples.clone(),
            wavenumber: OnceLock::new(),
            layers,
            local,
            wind: basin.pose.rotation() * wind.extend(0.0).xzy(),
            level,
            reach,
            waves,
            surf,
            joints,
        }
    }

    /// A river too short for two joints eases each over its own part.
    fn joints_at(&self, time: f64, is_live: bool) -> [Option<Joint>; 2] {
        let room = match &self.joints {
            [Some(source), Some(mouth)] => {
                Some((mouth.span.end / (source.span.eased + mouth.span.eased)).min(1.0))
            }
            _ => None,
        };
        self.joints.each_ref().map(|joined| {
            let Joined { body, other, span, .. } = joined.as_ref()?;
            Some(Joint {
                body: *body,
                other: other.frame(time, is_live),
                span: room.map_or(*span, |room| span.shortened(room)),
            })
        })
    }
}
