//! A game's own waves as a layer.

use std::{
    any::type_name,
    f64::consts::TAU,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use bevy::{ecs::change_detection::Tick, math::DVec2, prelude::*};

use crate::{
    body::{
        layer::{Batch, EVERYWHERE, Extent, Layer, PointsBelow, Slopes},
        sample::{Elevation, Sample, Velocity},
    },
    boxes::touches,
    waves::decay,
};

/// A wave of the game's own, which is drawn, queried and felt like the plugin's.
///
/// Implement it for a component, add its [`WaveLayerPlugin`](crate::WaveLayerPlugin), and put the
/// component on a [`Water`](crate::Water) or on a child of one. It adds to all of that body's other waves.
///
/// Positions are `(x, z)` in the body's frame, and times are those of the
/// [`WaterClock`](crate::WaterClock). The methods must depend on nothing else but the component, since
/// they are called from any thread and for any time. A change to the component takes effect at once.
///
/// ```
/// # use bevy::{math::DVec2, prelude::*};
/// # use bevy_swell::prelude::*;
/// /// A ring that spreads from the origin.
/// #[derive(Component, Clone)]
/// struct Blast {
///     start: f64,
/// }
///
/// impl WaveLayer for Blast {
///     fn height(&self, position: DVec2, seconds: f64) -> f64 {
///         let behind = 12.0 * (seconds - self.start) - position.length();
///         2.0 * (-(behind / 8.0).powi(2)).exp()
///     }
///
///     fn amplitude(&self) -> f64 {
///         2.0
///     }
///
///     fn wavelength(&self) -> f64 {
///         30.0
///     }
/// }
///
/// let mut app = App::new();
/// app.add_plugins((MinimalPlugins, WaterPlugin, WaveLayerPlugin::<Blast>::default()));
/// app.world_mut().spawn((Water::calm(), Blast { start: 3.0 }));
/// ```
pub trait WaveLayer: Component + Clone {
    /// The metres that it adds to the surface.
    fn height(&self, position: DVec2, seconds: f64) -> f64;

    /// The most that [`height`](Self::height) can be, up or down: 0 to 100 m. It is cut off there.
    fn amplitude(&self) -> f64;

    /// The length of the shortest wave in it: 0.01 to 10,000 m. For a lone crest, that is about the width of its base.
    ///
    /// A mesh leaves it out where it is too coarse for that, and ray casts take it to be no steeper than such a wave.
    fn wavelength(&self) -> f64;

    /// A box outside which it is flat, and so costs nothing. By default it is everywhere.
    fn bounds(&self, _seconds: f64) -> Option<Rect> {
        None
    }

    /// The horizontal velocity that it gives the water at the surface, in m/s. The vertical one follows from the height.
    fn flow(&self, _position: DVec2, _seconds: f64) -> DVec2 {
        DVec2::ZERO
    }

    /// How white it makes the water, from 0 to 1.
    fn foam(&self, _position: DVec2, _seconds: f64) -> f64 {
        0.0
    }
}

/// A copy of a [`WaveLayer`] of any type, and where it came from.
#[derive(Clone)]
pub(crate) struct CustomWave {
    pub type_name: &'static str,
    pub entity: Entity,
    /// When the component last changed.
    pub changed: Tick,
    layer_at: Arc<dyn Fn(f64) -> Arc<dyn Layer> + Send + Sync>,
}

impl CustomWave {
    pub fn new<W: WaveLayer>(wave: W, entity: Entity, changed: Tick) -> Self {
        let shared = Arc::new((wave, AtomicBool::new(false)));
        let layer_at = move |time| -> Arc<dyn Layer> {
            let wave = &shared.0;
            let bounds = wave.bounds(time).unwrap_or(EVERYWHERE);
            Arc::new(CustomLayer {
                amplitude: wave.amplitude(),
                wavelength: wave.wavelength(),
                bounds,
                time,
                shared: shared.clone(),
            })
        };
        Self { type_name: type_name::<W>(), entity, changed, layer_at: Arc::new(layer_at) }
    }

    pub fn layer_at(&self, time: f64) -> Arc<dyn Layer> {
        (self.layer_at)(time)
    }
}

struct CustomLayer<W> {
    /// The wave, and whether a bad value from it has been reported.
    shared: Arc<(W, AtomicBool)>,
    amplitude: f64,
    wavelength: f64,
    bounds: Rect,
    time: f64,
}

impl<W: WaveLayer> CustomLayer<W> {
    fn height(&self, position: DVec2, time: f64) -> f64 {
        let height = self.shared.0.height(position, time);
        if height.abs() <= self.amplitude * 1.0001 {
            return height;
        }
        if !self.shared.1.swap(true, Ordering::Relaxed) {
            let (name, most) = (type_name::<W>(), self.amplitude);
            error!(
                "{name}: `height` is {height} at {position} and {time} s, but must be within its `amplitude` of {most}"
            );
        }
        if height.is_nan() { 0.0 } else { self.amplitude.copysign(height) }
    }

    fn flow(&self, position: DVec2) -> Vec2 {
        Some(self.shared.0.flow(position, self.time).as_vec2())
            .filter(|flow| flow.is_finite())
            .unwrap_or_default()
    }
}

impl<W: WaveLayer> Layer for CustomLayer<W> {
    fn extent(&self, area: Rect, below: Extent) -> Extent {
        let amplitude = if self.covers(area) { self.amplitude * 1.0001 } else { 0.0 };
        below.widened(Vec3::Y * amplitude as f32, (amplitude * TAU / self.wavelength) as f32)
    }

    fn is_still(&self) -> bool {
        false
    }

    fn covers(&self, area: Rect) -> bool {
        touches(self.bounds, area)
    }

    fn shortest_wavelength(&self) -> Option<f32> {
        Some(self.wavelength as f32)
    }

    fn raise(&self, batch: &mut Batch) {
        let step = 1e-3 * self.wavelength;
        for sample in batch
            .samples
            .iter_mut()
            .filter(|sample| self.bounds.contains(sample.position.as_vec2()))
        {
            let (at, shown) =
                (sample.position, (2.0 - 4.0 * sample.spacing / self.wavelength as f32).min(1.0));
            if shown <= 0.0 {
                continue;
            }
            let height = self.height(at, self.time);
            sample.base =
                sample.base + Elevation { height: height as f32, slope: Vec2::ZERO } * shown;
            if batch.slopes != Slopes::None {
                let ahead = DVec2::AXES.map(|axis| self.height(at + axis * step, self.time));
                sample.base.slope += ((DVec2::from(ahead) - height) / step).as_vec2() * shown;
            }
            sample.foam =
                sample.foam.max(self.shared.0.foam(at, self.time) as f32 * shown).min(1.0);
            sample.flow += self.flow(at);
        }
    }

    fn add_velocity(&self, points: PointsBelow, velocities: &mut [Velocity]) {
        let PointsBelow { samples, below, .. } = points;
        const INSTANT: f64 = 1e-3;
        let wavenumber = (TAU / self.wavelength) as f32;
        for (&Sample { position, .. }, velocity) in samples.iter().zip(velocities) {
            if self.bounds.contains(position.as_vec2()) {
                let rise = (self.height(position, self.time + INSTANT)
                    - self.height(position, self.time - INSTANT))
                    / (2.0 * INSTANT);
                let (sideways, upwards) = decay(
                    wavenumber * below.clamp(0.0, velocity.depth),
                    wavenumber * velocity.depth,
                );
                velocity.orbit +=
                    (self.flow(position) * sideways).extend(rise as f32 * upwards).xzy();
            }
        }
    }
}
