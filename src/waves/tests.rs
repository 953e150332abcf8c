//! The kernels against a direct sum in `f64`, at every SIMD level of this CPU.

use std::f64::consts::TAU;

use bevy::{
    math::{DVec2, DVec3},
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};
use fearless_simd::{Level, Simd};
use proptest::prelude::*;

use super::*;

const THOUSAND_HOURS: f64 = 3.6e6;

pub(super) fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lower = [
        best.as_sse2().map(Simd::level),
        best.as_sse4_2().map(Simd::level),
        best.as_avx2().map(Simd::level),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lower = [None];
    lower.into_iter().flatten().chain([best]).collect()
}

/// The formula of the module's documentation, one wave at a time.
fn direct(sum: &WaveSum, rest: DVec2, time: f64) -> DVec3 {
    let mut position = DVec3::new(rest.x, 0.0, rest.y);
    for wave in sum.harmonics() {
        let k = wave.wavevector;
        let angle = k.x * rest.x + k.y * rest.y - wave.angular_frequency * time + wave.phase;
        let sideways = k / k.length() * wave.sway * angle.cos();
        let lift = k.length() * wave.amplitude * wave.sway / 2.0;
        position += DVec3::new(sideways.x, wave.amplitude * angle.sin() + lift, sideways.y);
    }
    position
}

fn normal_by_differences(sum: &WaveSum, rest: DVec2, time: f64) -> DVec3 {
    let tangent = |step: DVec2| direct(sum, rest + step, time) - direct(sum, rest - step, time);
    tangent(DVec2::Y * 1e-3).cross(tangent(DVec2::X * 1e-3)).normalize()
}

/// Up to `most` waves of 2 to 60 m, each with a slope of up to `slope`.
fn sums(most: usize, slope: f64) -> impl Strategy<Value = WaveSum> {
    let wave = (0.0..TAU, 2.0..60.0, 0.0..slope, 0.0..=1.0, -TAU..TAU).prop_map(
        |(heading, wavelength, slope, steepness, phase): (f64, f64, f64, f64, f64)| Wave {
            direction: Vec2::from_angle(heading as f32),
            wavelength,
            amplitude: slope * wavelength / TAU,
            steepness,
            phase,
            pace: Pace::Dispersion,
        },
    );
    prop::collection::vec(wave, 0..=most)
        .prop_map(|waves| WaveSum::new(waves.iter().map(|wave| wave.harmonic(30.0))))
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn every_simd_level_fills_a_grid_like_the_direct_sum(
        sum in sums(40, 0.04),
        columns in 1..150_u32,
        rows in 1..20_u32,
        time in 0.0..THOUSAND_HOURS,
    ) {
        let points = UVec2::new(columns, rows);
        let grid = Grid { origin: DVec2::new(-9.0, 3.0), spacing: DVec2::new(0.11, 0.3), points };
        let rests = (0..rows).flat_map(|z| (0..columns).map(move |x| UVec2::new(x, z)));
        let rests = rests.map(|point| grid.origin + grid.spacing * point.as_dvec2());
        let expected: Vec<_> =
            rests.map(|rest| (direct(&sum, rest, time), normal_by_differences(&sum, rest, time))).collect();
        for level in levels() {
            let [mut positions, mut normals, mut alone] = [(); 3].map(|()| vec![[f32::NAN; 3]; grid.vertices()]);
            let mut sampler = GridSampler::with_level(level);
            sampler.fill(&sum, time, &grid, &mut positions, Some(&mut normals));
            sampler.fill(&sum, time, &grid, &mut alone, None);
            prop_assert_eq!(&positions, &alone);
            for (i, (position, normal)) in expected.iter().enumerate() {
                prop_assert!(Vec3::from(positions[i]).as_dvec3().distance(*position) < 1e-5, "{level:?}");
                prop_assert!(Vec3::from(normals[i]).as_dvec3().distance(*normal) < 1e-5, "{level:?}");
                prop_assert!((f64::from(positions[i][1])).abs() <= f64::from(sum.reach().y) + 1e-6);
            }
        }
    }

    /// Slopes this large would fold the surface many times over, were sway not limited.
    #[test]
    fn every_simd_level_finds_the_water_that_the_waves_carried_to_a_point(
        sum in prop_oneof![sums(3, 1.5), sums(40, 0.3)],
        x in -1e5..1e5,
        time in 0.0..THOUSAND_HOURS,
    ) {
        let tolerance = 1e-4 * f64::from(sum.reach().y).max(0.1);
        for step in 0..100 {
            let rest = DVec2::new(x + f64::from(step) * 0.37, f64::from(step) * -0.21);
            let expected = direct(&sum, rest, time);
            for level in levels() {
                let point = sum.point_over_with(level, expected.xz(), time);
                prop_assert!((f64::from(point.height) - expected.y).abs() < tolerance, "{level:?}");
                prop_assert!(point.rest.distance(rest) < tolerance, "{level:?}");
                prop_assert!(point.normal.as_dvec3().distance(normal_by_differences(&sum, rest, time)) < 1e-3);
            }
        }
    }

    #[test]
    fn surface_velocity_is_the_rate_of_change_of_position(sum in sums(12, 0.1), time in 0.0..100.0) {
        let point = sum.point_over(DVec2::new(3.0, -7.0), time);
        let change = direct(&sum, point.rest, time + 1e-4) - direct(&sum, point.rest, time - 1e-4);
        prop_assert!(sum.velocity_under(&point, time, 0.0, 30.0).as_dvec3().distance(change / 2e-4) < 1e-4);
    }
}

#[test]
fn dispersion_gives_an_eight_second_wave_its_wavelength_at_each_depth() {
    for (depth, wavelength) in [(4000.0, 99.9), (10.0, 70.9), (5.0, 53.1), (2.0, 34.7)] {
        let period = TAU / Wave { wavelength, ..default() }.angular_frequency(depth);
        assert!((period - 8.0).abs() < 0.01, "{period} s in {depth} m");
    }
}

#[test]
fn crests_travel_in_the_given_direction_at_the_given_speed() {
    let wave = Wave {
        direction: Vec2::new(3.0, -4.0),
        pace: Pace::Speed(2.5),
        steepness: 1.0,
        ..default()
    };
    let sum = WaveSum::new([wave.harmonic(1.0)]);
    let (start, velocity) = (DVec2::new(0.3, 0.1), DVec2::new(1.5, -2.0));
    let height = |position, time| sum.point_over(position, time).height;
    assert!((height(start, 0.0) - height(start + velocity * 0.3, 0.3)).abs() < 1e-6);
    assert!((height(start, 0.0) - height(start - velocity * 0.3, 0.3)).abs() > 1e-3);
}

#[test]
fn steep_waves_keep_the_mean_level() {
    let wave = Wave { wavelength: 10.0, amplitude: 1.0, steepness: 1.0, ..default() };
    let sum = WaveSum::new([wave.harmonic(100.0)]);
    let heights = (0..1000).map(|i| sum.point_over(DVec2::X * f64::from(i) / 100.0, 0.0).height);
    assert!((heights.sum::<f32>() / 1000.0).abs() < 1e-4);
}

#[test]
fn motion_dies_away_with_depth_as_airy_theory_says() {
    let wave = Wave { wavelength: 20.0, amplitude: 0.2, steepness: 1.0, phase: 1.0, ..default() };
    let (sum, k) = (WaveSum::new([wave.harmonic(6.0)]), wave.wavenumber() as f32);
    let point = sum.point_over(DVec2::ZERO, 0.0);
    let velocity = |below| sum.velocity_under(&point, 0.0, below, 6.0);
    let share = velocity(2.0) / velocity(0.0);
    assert!((share.x - (k * 4.0).cosh() / (k * 6.0).cosh()).abs() < 1e-5);
    assert!((share.y - (k * 4.0).sinh() / (k * 6.0).sinh()).abs() < 1e-5);
    assert_eq!(velocity(6.0).y, 0.0, "no water goes through the bed");
}

#[test]
fn a_grid_leaves_out_waves_that_would_alias() {
    let grid = Grid::centred(Vec2::splat(10.0), UVec2::splat(11));
    let tallest = |wavelength| {
        let sum = WaveSum::new([
            Wave { wavelength, amplitude: 1.0, steepness: 0.1, ..default() }.harmonic(10.0)
        ]);
        let mut positions = vec![[0.0; 3]; grid.vertices()];
        GridSampler::default().fill(&sum, 0.0, &grid, &mut positions, None);
        positions.iter().map(|position| position[1]).fold(0.0, f32::max)
    };
    assert!(tallest(4.0) > 0.999);
    assert_eq!(tallest(1.1), 0.0);
}

#[test]
fn threads_do_not_change_a_bit() {
    ComputeTaskPool::get_or_init(TaskPool::default);
    let wave = |i: u8| Wave {
        direction: Vec2::from_angle(i.into()),
        wavelength: 3.0 + f64::from(i),
        steepness: 0.8,
        ..default()
    };
    let sum = WaveSum::new((0..20).map(|i| wave(i).harmonic(9.0)));
    let grid = Grid::centred(Vec2::splat(50.0), UVec2::new(301, 277));
    let [threaded, alone] =
        [GridSampler::default(), GridSampler::single_threaded()].map(|mut sampler| {
            let [mut positions, mut normals] =
                [(); 2].map(|()| vec![[f32::NAN; 3]; grid.vertices()]);
            sampler.fill(&sum, 7.0, &grid, &mut positions, Some(&mut normals));
            (positions, normals)
        });
    assert!(threaded == alone);
}
