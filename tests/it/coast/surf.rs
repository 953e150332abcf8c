//! Waves on a plane beach, against linear theory.

use std::f32::consts::{FRAC_PI_4, TAU};

use super::*;

const SLOPE: f32 = 0.02;

/// For a period of 8 s: depth, wavelength and shoaling factor, from `ω² = g k tanh(k h)`.
const TABLE: [[f32; 3]; 3] = [[10.0, 70.9, 0.933], [5.0, 53.1, 1.023], [2.0, 34.7, 1.226]];
const DEEP_WAVELENGTH: f32 = 99.9;

fn coast(waves: Vec<Wave>, sea: Option<Sea>) -> Water {
    // 60 m deep at its seaward edge, and long enough that its ends are not felt in the middle.
    let bed = beach(SLOPE, Vec2::new(6000.0, 8000.0));
    Water { shape: WaterShape::Endless, waves, sea, bed, ..default() }
}

fn placed(amplitude: f64, heading: f32) -> Water {
    let direction = Vec2::from_angle(heading);
    coast(
        vec![Wave { direction, wavelength: DEEP_WAVELENGTH.into(), amplitude, ..default() }],
        None,
    )
}

fn swell(significant_height: f64, heading: f32) -> Water {
    let swell = Swell {
        significant_height,
        peak_period: 8.0,
        direction: Vec2::from_angle(heading),
        spread: 0.1,
    };
    coast(Vec::new(), Some(Sea { swell: Some(swell), ..Sea::wind(0.0) }))
}

/// From heights alone: their standard deviation, and their mean wavelength and direction.
fn measure(water: &WaterSnapshot, depth: f32) -> [f32; 3] {
    let (mut heights, mut slopes) = (Vec::new(), Vec::new());
    for moment in (0..500).map(|step| water.at(f64::from(step) * 3.1)) {
        for z in (-4..4).map(|z| z as f32 * 97.0) {
            let at =
                |dx: f32, dz: f32| moment.height(Vec2::new(dx - depth / SLOPE, z + dz)).unwrap();
            heights.push(at(0.0, 0.0));
            slopes.push(Vec2::new(at(0.5, 0.0) - at(-0.5, 0.0), at(0.0, 0.5) - at(0.0, -0.5)));
        }
    }
    let (deviation, steepness) = (rms(heights), rms(slopes.iter().map(|slope| slope.length())));
    let doubled: Vec2 = slopes.iter().map(|slope| slope.rotate(*slope)).sum();
    [deviation, TAU * deviation / steepness, doubled.to_angle() / 2.0]
}

fn snapshot(water: Water) -> WaterSnapshot {
    with(water).0.water(|water| water.snapshot())
}

#[test]
fn a_low_swell_shoals_and_shortens_as_linear_theory_says() {
    for (water, open) in [(placed(0.05, 0.0), 0.05 / 2_f32.sqrt()), (swell(0.14, 0.0), 0.14 / 4.0)]
    {
        let water = snapshot(water);
        for [depth, wavelength, factor] in TABLE {
            let [deviation, length, _] = measure(&water, depth);
            println!("{depth} m: {:.3} times as high, {length:.1} m long", deviation / open);
            assert!((deviation / open / factor - 1.0).abs() < 0.05);
            assert!((length / wavelength - 1.0).abs() < 0.1);
        }
    }
}

#[test]
fn a_slanting_swell_turns_by_snells_law() {
    for (water, heading) in [
        (placed(0.05, FRAC_PI_4), FRAC_PI_4),
        (swell(0.14, FRAC_PI_4), FRAC_PI_4),
        (swell(0.14, -0.68), -0.68),
    ] {
        let water = snapshot(water);
        for [depth, wavelength, _] in TABLE {
            let expected = (heading.sin() * wavelength / DEEP_WAVELENGTH).asin().to_degrees();
            let found = measure(&water, depth)[2].to_degrees();
            println!("{depth} m: {found:.1} degrees, for {expected:.1}");
            assert!((found - expected).abs() < 5.0);
        }
    }
}

#[test]
fn no_wave_exceeds_the_breaking_limit_and_large_ones_come_near_it() {
    let storm = coast(Vec::new(), Water::storm().sea.map(|sea| Sea { direction: Vec2::X, ..sea }));
    for (water, shallowest) in [(placed(2.0, 0.0), 0.5), (swell(4.0, 0.3), 0.5), (storm, 1.5)] {
        let water = snapshot(water);
        let moments: Vec<_> = (0..150).map(|step| water.at(f64::from(step) * 0.57)).collect();
        for depth in [shallowest, 2.0, 3.0, 5.0, 9.0, 20.0] {
            let heights =
                moments.iter().map(|it| it.height(Vec2::new(-depth / SLOPE, 3.0)).unwrap());
            let range = heights.clone().fold(f32::MIN, f32::max) - heights.fold(f32::MAX, f32::min);
            println!("{depth} m: {:.2} of the depth", range / depth);
            assert!(range <= 0.78 * depth && (depth > 3.0 || range > 0.55 * depth));
        }
    }
}

#[test]
fn a_breaking_wave_has_a_peaked_crest_and_a_steep_front() {
    let water = snapshot(placed(1.0, 0.0));
    let heights =
        (0..160).map(|step| water.at(f64::from(step) * 0.05).height(Vec2::X * -150.0).unwrap());
    let heights: Vec<_> = heights.collect();
    let extremes = |values: &[f32]| {
        values.iter().fold([0.0_f32; 2], |[low, high], it| [low.max(-it), high.max(*it)])
    };
    let [trough, crest] = extremes(&heights);
    let [fall, rise] =
        extremes(&heights.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>());
    assert!(crest > 1.4 * trough && rise > 2.0 * fall, "{crest} over {trough}, {rise} over {fall}");
}

#[test]
fn water_washes_up_and_back_and_never_rises_through_land_behind_a_dune() {
    // The land behind the dune is only 2 cm above the sea.
    let land = |at: Vec2| if at.x < 20.0 { at.x / 20.0 } else { (2.0 - at.x / 20.0).max(0.02) };
    let bed =
        Bed::Heights(Heightmap::from_fn(Vec2::splat(600.0), UVec2::splat(301), land).unwrap());
    let water = snapshot(Water { bed, ..swell(2.0, 0.0) });
    let mut waterlines = Vec::new();
    for moment in (0..80).map(|step| water.at(f64::from(step) * 0.4)) {
        let xs = (-200..1200).map(|x| x as f32 / 10.0);
        waterlines
            .push(xs.filter(|x| moment.height(Vec2::X * x).is_some()).fold(f32::MIN, f32::max));
    }
    waterlines.sort_by(f32::total_cmp);
    let (lowest, highest) = (waterlines[0], waterlines[79]);
    assert!(lowest < -1.0 && (2.0..10.0).contains(&highest), "from {lowest} to {highest}");
}

fn island(at: Vec2) -> f32 {
    (90.0 - at.length()) / 12.0
}

fn around_island(water: Water) -> Water {
    Water {
        bed: Bed::Heights(
            Heightmap::from_fn(Vec2::splat(900.0), UVec2::splat(226), island).unwrap(),
        ),
        ..water
    }
}

#[test]
fn an_island_shelters_its_lee_and_leaves_the_far_sea_as_it_was() {
    let (open, water) = (
        snapshot(Water { bed: Bed::Flat, ..swell(1.0, 0.0) }),
        snapshot(around_island(swell(1.0, 0.0))),
    );
    let at = |x: f32| {
        rms((0..200).map(|step| water.at(f64::from(step) * 0.9).height(Vec2::X * x).unwrap()))
    };
    let (windward, lee) = (at(-150.0), at(150.0));
    assert!(lee < 0.7 * windward, "{lee} m behind, and {windward} m in front");
    for position in scatter(200, 9000.0).into_iter().filter(|at| at.abs().max_element() > 650.0) {
        assert_eq!(water.height(position), open.height(position));
    }
}

#[test]
fn normals_and_velocities_in_the_surf_are_those_of_its_heights() {
    let water = snapshot(around_island(Water::ocean())).at(30.0);
    let [before, after] = [-0.01, 0.01].map(|step| water.at(30.0 + step));
    let (mut slopes, mut tilts, mut rises, mut lags) = (vec![], vec![], vec![], vec![]);
    for at in scatter(3000, 300.0).into_iter().filter(|at| (-4.0..-0.8).contains(&island(*at))) {
        let sample = water.sample(at.extend(9.0).xzy()).unwrap();
        assert!((sample.height - sample.bed_depth - island(at)).abs() < 0.01);
        let rate = |step: Vec2| {
            (water.height(at + step).unwrap() - water.height(at - step).unwrap()) / 0.1
        };
        let slope = Vec2::new(rate(Vec2::X * 0.05), rate(Vec2::Y * 0.05));
        let rise = (after.height(at).unwrap() - before.height(at).unwrap()) / 0.02;
        slopes.push(slope.length());
        tilts.push(slope.distance(-sample.normal.xz() / sample.normal.y));
        rises.push(rise);
        lags.push(rise - sample.velocity.y);
    }
    let [slope, tilt, rise, lag] = [slopes, tilts, rises, lags].map(rms);
    println!("slopes of {slope} are {tilt} off, and rises of {rise} are {lag} off");
    assert!(tilt < 0.2 * slope && lag < 0.35 * rise);
}

#[test]
fn surf_has_the_same_bits_alone_in_a_batch_and_in_a_snapshot() {
    let (mut app, _) =
        with(around_island(Water { waves: vec![Wave::default()], tide: 0.3, ..Water::ocean() }));
    let early = app.water(|water| water.snapshot());
    app.updates(20);
    app.water(|water| {
        let (positions, later) = (scatter(500, 1400.0), early.at(water.snapshot().seconds()));
        let mut batch = vec![None; positions.len()];
        water.surfaces(&positions, &mut batch);
        assert!(batch.contains(&None));
        for (position, found) in positions.into_iter().zip(batch) {
            assert_eq!([water.surface(position), later.surface(position)], [found; 2]);
        }
    });
}

#[test]
fn surf_does_not_jump_as_the_wind_rises_and_veers_and_the_tide_comes_in() {
    let (mut app, body) =
        with(around_island(Water { sea: Some(Sea::wind(5.0)), blend_time: 4.0, ..Water::ocean() }));
    let mut water = app.get_mut::<Water>(body);
    water.change_weather(Sea { direction: Vec2::NEG_Y, ..Sea::wind(12.0) }, 4.0);
    water.tide = 1.2;
    let positions: Vec<_> =
        scatter(60, 400.0).into_iter().filter(|at| island(*at) < -1.0).collect();
    app.update();
    let mut moment = app.water(|water| water.snapshot());
    let heights = |water: &WaterSnapshot| {
        positions.iter().map(|at| water.height(*at).unwrap()).collect::<Vec<_>>()
    };
    let (mut before, mut worst) = (heights(&moment), 0.0_f32);
    // In a millisecond, water that moves at 3 m/s goes 3 mm. A jump would not shrink with the step.
    while moment.seconds() < 4.6 {
        moment = moment.at(moment.seconds() + 1e-3);
        let after = heights(&moment);
        worst = worst.max(rms(before.iter().zip(&after).map(|(a, b)| a - b)));
        before = after;
    }
    assert!(worst < 0.003, "{worst} m");
}
