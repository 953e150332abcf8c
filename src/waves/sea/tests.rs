//! The transforms and splines against a direct sum of every wave in `f64`, and the spectra against
//! their formulas.

use std::f64::consts::TAU;

use bevy::math::{DVec2, DVec3, Vec2};
use fearless_simd::{Level, dispatch};
use proptest::prelude::*;

use super::{
    Forecast, Sea, SeaFrame, Spectrum, Swell, Weather,
    cascades::{RingEdge, SHAPING, SIDE, SIZES},
    synthesis::Transfer,
    tick::Synthesis,
    warp::WARP_WAVES,
};
use crate::waves::{GRAVITY, tests::levels};

const DEEP: f64 = 4000.0;
const THOUSAND_HOURS: f64 = 3.6e6;

fn forecast(sea: &Sea, depth: f64) -> Forecast {
    let mut weather = Weather::default();
    weather.retarget(Some(sea), depth, 0.0, 0.0);
    weather.forecast().unwrap()
}

fn wind_and_swell() -> Sea {
    let swell = Swell {
        significant_height: 1.5,
        peak_period: 14.0,
        direction: Vec2::Y,
        ..Swell::default()
    };
    Sea { swell: Some(swell), ..Sea::wind(9.0) }
}

fn scatter(count: u32) -> impl Iterator<Item = DVec2> {
    (0..count).map(|i| {
        (DVec2::new(0.754_877_666, 0.569_840_291) * f64::from(i)).fract() * 9000.0 - 4000.0
    })
}

fn rms(values: impl IntoIterator<Item = f64>) -> f64 {
    let squares: Vec<_> = values.into_iter().map(|value| value * value).collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

/// Every wave of the surface at one time.
struct Direct {
    /// Wavevector, amplitude and phase.
    waves: Vec<(DVec2, f64, f64)>,
    depth: f64,
    choppiness: f64,
}

impl Direct {
    fn new(forecast: &Forecast, depth: f64, time: f64) -> Self {
        let mut waves = Vec::new();
        for (cascade, size) in SIZES.into_iter().enumerate().take(SHAPING) {
            let spectrum = forecast.spectrum(cascade, time);
            dispatch!(Level::new(), simd => spectrum.for_each_wave(simd, |_, modes, phasors| {
                for lane in (0..16).filter(|lane| modes.present[*lane] > 0.0) {
                    let cell = usize::from(modes.cell[lane]);
                    let crests = DVec2::new((cell / SIDE) as f64, ((cell + 64) % SIDE) as f64 - 64.0);
                    for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
                        let phase = TAU * f64::from(phasors.turns[side][lane]);
                        waves.push((crests * sign * TAU / size, phasors.amplitudes[side][lane].into(), phase));
                    }
                }
            }));
        }
        Self { waves, depth, choppiness: forecast.spectrum(0, time).choppiness }
    }

    fn position(&self, lattice: DVec2, warped: bool) -> DVec3 {
        let mut position = DVec3::new(lattice.x, 0.0, lattice.y);
        for &(k, amplitude, phase) in &self.waves {
            let (sin, cos) = (k.dot(lattice) + phase).sin_cos();
            let sway = self.choppiness * amplitude / (k.length() * self.depth).tanh();
            let (sideways, lift) =
                (-k.normalize() * sway * sin, k.length() * amplitude * sway / 2.0);
            position += DVec3::new(sideways.x, amplitude * cos + lift, sideways.y);
        }
        for wave in WARP_WAVES.iter().filter(|_| warped) {
            let (sin, cos) =
                (wave.crests.as_dvec2().dot(lattice) * TAU / SIZES[0] + wave.phase).sin_cos();
            position +=
                DVec3::new(f64::from(wave.radii[0]) * cos, 0.0, f64::from(wave.radii[1]) * sin);
        }
        position
    }

    /// Airy's, with each wave's frequency from the dispersion relation.
    fn velocity(&self, lattice: DVec2, below: f64) -> DVec3 {
        let velocity = |&(k, amplitude, phase): &(DVec2, f64, f64)| {
            let (sin, cos) = (k.dot(lattice) + phase).sin_cos();
            let (wavenumber, direction) = (k.length(), k.normalize());
            let speed =
                amplitude * (GRAVITY * wavenumber * (wavenumber * self.depth).tanh()).sqrt();
            let (direct, echo) =
                ((-wavenumber * below).exp(), (wavenumber * (below - 2.0 * self.depth)).exp());
            let sideways = direction * (direct + echo) * cos;
            DVec3::new(sideways.x, (direct - echo) * sin, sideways.y) * speed
                / -(-2.0 * wavenumber * self.depth).exp_m1()
        };
        self.waves.iter().map(velocity).sum()
    }
}

#[test]
fn every_simd_level_gives_the_surface_of_the_direct_sum() {
    let cases = [
        (wind_and_swell(), DEEP, 7.3, true),
        (Sea::wind(20.0), DEEP, THOUSAND_HOURS + 0.03, true),
        (Sea::peak(0.8, 6.0), 4.0, -2.0, false),
    ];
    for (sea, depth, time, warped) in cases {
        let forecast = forecast(&sea, depth);
        let direct = Direct::new(&forecast, depth, time);
        let surface = |lattice: DVec2| {
            let [position, along_x, along_z] = [DVec2::ZERO, DVec2::X, DVec2::Y]
                .map(|step| direct.position(lattice + step * 1e-4, warped));
            let normal = (along_z - position).cross(along_x - position);
            (lattice, position, DVec2::new(normal.x, normal.z) / -normal.y)
        };
        let expected: Vec<_> = scatter(40).map(surface).collect();
        for level in levels() {
            let frame = SeaFrame::with(&forecast, time, Synthesis { level, warped }, None);
            for &(lattice, position, slope) in &expected {
                let over = DVec2::new(position.x, position.z);
                let point = frame.point_over(over);
                // With three texels to a wave, the spline adds an echo of a sixteenth of it.
                let allowed = 0.01 * sea.significant_height(depth);
                let rest = over + point.offset.as_dvec2();
                let case = format!("{level:?}: {point:?} at {position} with slope {slope}");
                assert!((f64::from(point.height) - position.y).abs() < allowed, "{case}");
                assert!(rest.distance(lattice) < 2.0 * allowed, "{case}");
                assert!(point.slope.as_dvec2().distance(slope) < 0.03, "{case}");
            }
        }
    }
}

#[test]
fn a_cascades_transform_is_its_direct_sum_to_rounding() {
    let (forecast, time) = (forecast(&wind_and_swell(), DEEP), 12.3);
    let direct = Direct::new(&forecast, DEEP, time);
    let band = TAU * 7.999 / SIZES[2]..TAU * 41.999 / SIZES[2];
    let mut rows = 0;
    let (spectrum, gains) = (forecast.spectrum(2, time), |_: &RingEdge| DVec2::ONE);
    spectrum.synthesize(Level::new(), gains, Transfer::default(), |z, row| {
        let x = z * 37 % SIDE;
        let lattice = DVec2::new(x as f64, z as f64) * SIZES[2] / SIDE as f64;
        let waves = direct.waves.iter().filter(|(k, ..)| band.contains(&k.length()));
        let sum = waves.map(|&(k, amplitude, phase)| {
            let (sin, cos) = (k.dot(lattice) + phase).sin_cos();
            DVec3::new(-k.normalize().x * sin, cos, -k.normalize().y * sin) * amplitude
        });
        let [dx, y, dz] = row.texel(x).map(f64::from);
        assert!(sum.sum::<DVec3>().distance(DVec3::new(dx, y, dz)) < 1e-5, "texel {x}, {z}");
        rows += 1;
    });
    assert_eq!(rows, SIDE);
}

#[test]
fn every_simd_level_agrees_to_a_tenth_of_a_millimetre() {
    let forecast = forecast(&Sea::beaufort(10.0), DEEP);
    let heights = |level| {
        let synthesis = Synthesis { level, warped: true };
        let frame = SeaFrame::with(&forecast, THOUSAND_HOURS, synthesis, None);
        scatter(5000).map(|position| frame.point_over(position).height).collect::<Vec<_>>()
    };
    let best = heights(Level::new());
    for level in levels() {
        let worst =
            heights(level).iter().zip(&best).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(worst < 1e-4, "{level:?} is {worst} m out");
    }
}

#[test]
fn velocity_is_within_a_tenth_of_the_direct_sum_down_to_half_a_wavelength() {
    let seas = [wind_and_swell(), Sea::wind(4.0), Sea::peak(1.0, 4.2), Sea::peak(6.0, 20.0)];
    for (sea, depth) in seas.iter().map(|sea| (sea, DEEP)).chain([(&seas[0], 25.0)]) {
        let (forecast, time) = (forecast(sea, depth), 100.04);
        let (frame, direct) =
            (SeaFrame::new(&forecast, time, true, None), Direct::new(&forecast, depth, time));
        let wavelength = GRAVITY * sea.peak_period(depth).unwrap().powi(2) / TAU;
        for share in [0.0, 0.004, 0.02, 0.05, 0.1, 0.17, 0.25, 0.33, 0.42, 0.5] {
            let below = (share * wavelength).min(depth);
            let ours = |at| frame.velocity(at, below as f32, [1.0; 2]).as_dvec3();
            let pairs =
                Vec::from_iter(scatter(24).map(|at| (ours(at), direct.velocity(at, below))));
            let error = rms(pairs.iter().map(|(ours, exact)| ours.distance(*exact)))
                / rms(pairs.iter().map(|(_, exact)| exact.length()));
            assert!(error < 0.1, "{error} at {below} m under {sea:?}");
        }
    }
}

#[test]
fn a_few_queries_many_queries_and_a_batch_have_the_same_bits() {
    let forecast = forecast(&wind_and_swell(), DEEP);
    let positions: Vec<_> = scatter(1000).collect();
    let frame = SeaFrame::new(&forecast, 3.21, true, None);
    let singly: Vec<_> = positions.iter().map(|position| frame.point_over(*position)).collect();
    let mut together = vec![Default::default(); positions.len()];
    SeaFrame::new(&forecast, 3.21, true, None).points_over(&positions, &mut together);
    assert!(singly == together);
}

#[test]
fn each_kind_of_spectrum_has_the_height_and_period_of_its_formula() {
    let is_near = |sea: &Sea, depth, height: f64, period: f64| {
        let found = (sea.significant_height(depth), sea.peak_period(depth).unwrap());
        assert!(
            (found.0 / height - 1.0).abs() < 0.01 && (found.1 / period - 1.0).abs() < 0.04,
            "{found:?} for {sea:?}"
        );
    };
    for (wind, height, period) in
        [(5.0, 0.533, 3.65), (10.0, 2.133, 7.30), (15.0, 4.799, 10.95), (20.0, 8.532, 14.6)]
    {
        is_near(&Sea::wind(wind), DEEP, height, period);
        is_near(&Spectrum::Wind { speed: wind, fetch: Some(1e7) }.into(), DEEP, height, period);
    }
    // With a gamma of 3.3, JONSWAP's variance is 0.305 α g² / ωp⁴.
    let fetch: f64 = GRAVITY * 50_000.0 / 15.0_f64.powi(2);
    let (alpha, peak) = (0.076 * fetch.powf(-0.22), 22.0 * GRAVITY / 15.0 / fetch.cbrt());
    let young = Spectrum::Wind { speed: 15.0, fetch: Some(50_000.0) }.into();
    is_near(&young, DEEP, 4.0 * (0.305 * alpha).sqrt() * GRAVITY / peak.powi(2), TAU / peak);
    is_near(&Sea::beaufort(6.5), DEEP, 3.5, 5.0 * 3.5_f64.sqrt());
    is_near(&Sea::peak(1.2, 9.0), 6.0, 1.2, 9.0);

    // Where all of it is shallow, TMA's factor is ω² h / 2g, and the variance α g h √(π/5) / 4ωp².
    let (depth, peak) = (0.3, TAU / 14.6);
    let variance =
        0.0081 * GRAVITY * depth * (std::f64::consts::PI / 5.0).sqrt() / (4.0 * peak * peak);
    assert!(
        (Sea::wind(20.0).significant_height(depth) / (4.0 * variance.sqrt()) - 1.0).abs() < 0.01
    );
    assert_eq!(
        (Sea::wind(0.0).significant_height(DEEP), Sea::beaufort(0.0).peak_period(DEEP)),
        (0.0, None)
    );
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn a_table_keeps_its_area_in_any_order_and_with_any_spacing(
        rows in prop::collection::vec((0.0..2.0_f64, 0.0..5.0_f64), 2..60),
    ) {
        let mut sorted = rows.clone();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let area: f64 = sorted.array_windows().map(|[a, b]| (b.0 - a.0) * (a.1 + b.1) / 2.0).sum();
        prop_assert!((Sea::measured(rows).significant_height(DEEP) - 4.0 * area.sqrt()).abs() < 1e-4);
    }

    /// Whatever was remembered or forgotten since, each edit leaves the ticks that show as they are.
    #[test]
    fn no_run_of_edits_changes_the_present_or_makes_the_state_grow(
        edits in prop::collection::vec((0.0..0.4, 0.0..30.0, 0.01..20.0, prop::option::weighted(0.2, 1.0..50.0)), 1..60),
    ) {
        let (mut weather, mut time, mut depth) = (Weather::default(), 0.0, DEEP);
        weather.retarget(Some(&Sea::wind(8.0)), depth, time, 0.0);
        for (wait, wind, duration, new_depth) in edits {
            (time, depth) = (time + wait, new_depth.unwrap_or(depth));
            let showing = |weather: &Weather| [-0.1875, 0.0, 0.1875].map(|ahead| weather.forecast().unwrap().spectrum(1, time + ahead));
            let before = showing(&weather);
            weather.retarget(Some(&Sea::wind(wind)), depth, time, duration);
            weather.settle(time);
            prop_assert!(showing(&weather) == before);
            prop_assert!(weather.settings().len() <= 12 && weather.is_sound());
        }
    }
}
