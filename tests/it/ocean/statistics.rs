//! The surface, measured as an oceanographer would.

use std::f64::consts::TAU;

use super::*;

fn significant_height(water: Water) -> f32 {
    4.0 * rms(heights(&snapshot(water), &scatter(60_000, 30_000.0)))
}

fn assert_near(found: f32, expected: f64, share: f64) {
    assert!((f64::from(found) / expected - 1.0).abs() < share, "{found}, not {expected}");
}

/// Bretschneider's spectrum, at frequencies that are further apart the higher they are.
fn table(height: f64, period: f64) -> Sea {
    let row = |i| {
        let ratio = 0.5 * 1.04_f64.powi(i);
        (
            ratio / period,
            5.0 / 16.0 * height * height * period * ratio.powi(-5) * (-1.25 * ratio.powi(-4)).exp(),
        )
    };
    Sea::measured((0..80).map(row))
}

#[test]
fn the_wind_raises_the_heights_of_pierson_and_moskowitz() {
    for (wind, height) in [(5.0, 0.533), (10.0, 2.133), (15.0, 4.799), (20.0, 8.532)] {
        assert_near(significant_height(endless(Sea::wind(wind))), height, 0.03);
    }
}

#[test]
fn a_table_or_a_height_gives_what_it_claims_at_periods_from_2_to_20_seconds() {
    for period in [2.0, 3.0, 3.9, 6.0, 9.0, 13.0, 20.0] {
        let height = 0.025 * period * period;
        let spike = Sea::measured([
            (0.99 / period, 0.0),
            (1.0 / period, height * height * period / 0.16),
            (1.01 / period, 0.0),
        ]);
        for sea in [table(height, period), spike, Sea::peak(height, period)] {
            assert_near(significant_height(endless(sea)), height, 0.03);
        }
    }
    assert_near(
        significant_height(Water { depth: 8.0, ..endless(Sea::peak(1.5, 10.0)) }),
        1.5,
        0.03,
    );
    assert_near(significant_height(endless(Sea::beaufort(7.0))), 4.0, 0.03);
}

#[test]
fn the_presets_are_as_high_as_they_say_with_their_mean_at_the_level() {
    let measured =
        Water::from_preset(include_bytes!("../../../assets/presets/measured.water.ron")).unwrap();
    for (water, height) in
        [(Water::calm(), 0.315), (Water::ocean(), 2.0), (Water::storm(), 8.0), (measured, 1.8)]
    {
        let heights = heights(&snapshot(water), &scatter(400_000, 30_000.0));
        assert_near(4.0 * rms(heights.iter().copied()), height, 0.05);
        assert!(mean(heights.iter().copied()).abs() < 0.01, "{} m", mean(heights));
    }
}

#[test]
fn a_gauge_sees_the_peak_period_and_the_height() {
    for period in [2.0, 7.3, 20.0] {
        let height = 0.025 * period * period;
        let (mut water, step) = (snapshot(endless(Sea::peak(height, period))), period / 5.0);
        let (gauges, mut records) = (scatter(8, 3000.0), vec![Vec::new(); 8]);
        for sample in 0..1000 {
            water = water.at(f64::from(sample) * step);
            records
                .iter_mut()
                .zip(heights(&water, &gauges))
                .for_each(|(record, height)| record.push(height));
        }
        // Bartlett's estimate, from pieces of 25 periods.
        let power = |hertz: f64| {
            let pieces = records.iter().flat_map(|record| record.chunks(125));
            let phasor = |(height, i): (&f32, u32)| {
                Vec2::from_angle((TAU * hertz * step * f64::from(i)) as f32) * height
            };
            mean(
                pieces
                    .map(|piece| piece.iter().zip(0..).map(phasor).sum::<Vec2>().length_squared()),
            )
        };
        let frequencies = (50..200).map(|percent| f64::from(percent) / 100.0 / period);
        let peak = frequencies.max_by(|a, b| power(*a).total_cmp(&power(*b))).unwrap();
        assert_near(peak.recip() as f32, period, 0.05);
        assert_near(4.0 * rms(records.into_iter().flatten()), height, 0.05);
    }
}

#[test]
fn waves_travel_the_way_that_the_wind_blows_in_the_bodys_frame() {
    for (direction, yaw) in [(Vec2::X, 0.0), (Vec2::new(-1.0, 2.0), 0.0), (Vec2::X, 2.0)] {
        let mut app = rig::server();
        let turn = Quat::from_rotation_y(yaw);
        app.spawn((endless(Sea { direction, ..Sea::wind(10.0) }), Transform::from_rotation(turn)));
        app.update();
        // Water rises ahead of a crest, where the surface leans the way that the crest goes.
        let travel: Vec2 = app.water(|water| {
            let later = water.at(0.05);
            let lean = |at| {
                water
                    .surface(at)
                    .map(|now| now.normal.xz() * (later.height(at).unwrap() - now.height))
            };
            scatter(20_000, 8000.0).into_iter().filter_map(lean).sum()
        });
        assert!(
            travel.angle_to((turn * direction.extend(0.0).xzy()).xz()).abs() < 0.05,
            "{travel}"
        );
    }
}

/// Lags at every period of a cascade, where a repeat would be, and just beside each.
#[test]
fn no_wind_sea_repeats_between_five_wavelengths_and_two_kilometres() {
    let points = scatter(1500, 6000.0);
    let young = |speed, fetch| Sea::from(Spectrum::Wind { speed, fetch: Some(fetch) });
    let seas = [2.5, 4.0, 5.0, 7.0, 10.0, 12.0, 15.0]
        .map(Sea::wind)
        .into_iter()
        .chain([young(10.0, 9000.0), young(18.0, 120_000.0)]);
    for (sea, turn) in seas.zip(0..) {
        let wavelength = (9.81 * sea.peak_period(4000.0).unwrap().powi(2) / TAU) as f32;
        let direction = Vec2::from_angle(turn as f32 * std::f32::consts::FRAC_PI_4);
        let water = snapshot(endless(Sea { direction, ..sea.clone() }));
        let here = heights(&water, &points);
        let correlation = |lag: Vec2| {
            let there =
                heights(&water, &points.iter().map(|point| point + lag).collect::<Vec<_>>());
            mean(here.iter().zip(there).map(|(a, b)| a * b)) / rms(here.iter().copied()).powi(2)
        };
        let periods = [36.75, 192.9375, 1012.922].into_iter().flat_map(|size| {
            (0..=5).flat_map(move |x| (-5..=5).map(move |z| Vec2::new(x as f32, z as f32) * size))
        });
        let lags = periods.flat_map(|lag| [lag, lag + direction * wavelength / 3.0]);
        let lags = lags.filter(|lag| (5.0 * wavelength..=2000.0).contains(&lag.length()));
        let (worst, lag) = lags
            .map(|lag| (correlation(lag).abs(), lag))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap();
        println!("{:?}: {worst:.2} at {lag}", sea.spectrum);
        assert!(worst < 0.3, "{worst} at {lag} in {sea:?}");
    }
}

#[test]
fn another_seed_is_another_sea() {
    let points = scatter(20_000, 8000.0);
    let [first, others @ ..] = [0, 1, 2, u32::MAX]
        .map(|seed| heights(&snapshot(endless(Sea { seed, ..default() })), &points));
    for other in others {
        assert!(
            mean(first.iter().zip(&other).map(|(a, b)| a * b)).abs() < 0.1 * rms(other).powi(2)
        );
    }
}
