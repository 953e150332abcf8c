//! Walls, harbours and overhangs.

use std::f32::consts::TAU;

use super::*;

fn sea(sea: Sea) -> Water {
    Water { sea: Some(sea), ..Water::ocean() }
}

fn swell(heading: f32) -> Water {
    let direction = Vec2::from_angle(heading);
    let swell = Swell { significant_height: 2.0, peak_period: 8.0, direction, spread: 0.1 };
    sea(Sea { swell: Some(swell), ..Sea::wind(0.0) })
}

/// A wall from one point to another, from 30 m down to 3 m up.
fn wall(app: &mut App, [from, to]: [Vec2; 2], thickness: f32) {
    let size = Vec3::new(from.distance(to) + thickness, 33.0, thickness);
    let wall = lay(app, Cuboid::from_size(size), from.midpoint(to).extend(-13.5).xzy());
    app.get_mut::<Transform>(wall).rotate_y(-(to - from).to_angle());
}

fn corners(centre: Vec2, side: f32, turn: f32) -> [Vec2; 5] {
    std::array::from_fn(|i| {
        centre + Vec2::from_angle(turn + i as f32 * TAU / 4.0).rotate(Vec2::splat(side / 2.0))
    })
}

fn settled(mut app: App, water: Water) -> WaterSnapshot {
    app.spawn(water);
    app.update();
    app.water(|water| water.snapshot())
}

/// Four standard deviations of the height at some places, over a few minutes.
fn significant_height(water: &WaterSnapshot, places: &[Vec2]) -> f32 {
    let moments = (0..40).map(|step| water.at(f64::from(step) * 4.7));
    4.0 * rms(moments.flat_map(|it| places.iter().map(move |at| it.height(*at).unwrap())))
}

fn around(centre: Vec2, metres: f32) -> Vec<Vec2> {
    scatter(60, metres).into_iter().map(|at| centre + at).collect()
}

#[test]
fn a_walled_basin_has_only_the_waves_of_its_own_fetch() {
    for (centre, side, thickness, turn, force) in [
        (Vec2::ZERO, 160.0, 4.0, 0.0, 8.0),
        (Vec2::ZERO, 160.0, 4.0, 0.0, 3.0),
        (vec2(131.0, -140.0), 160.0, 0.3, 0.5, 8.0),
        (vec2(2050.0, 500.0), 900.0, 2.0, 0.2, 8.0),
        (vec2(-40.0, 9.0), 30.0, 1.0, 0.8, 6.0),
    ] {
        let mut app = terrain_server();
        corners(centre, side, turn)
            .array_windows()
            .for_each(|ends| wall(&mut app, *ends, thickness));
        let water = settled(app, sea(Sea::beaufort(force)));
        let places = scatter(200, side - thickness - 1.0);
        let places: Vec<_> =
            places.iter().map(|at| centre + Vec2::from_angle(turn).rotate(*at)).collect();
        let (inside, outside) = (
            significant_height(&water, &places),
            significant_height(&water, &around(centre - 1500.0, 400.0)),
        );
        // The fetch law of JONSWAP (1973), from one wall to the other.
        let sample = water.sample(centre.extend(0.0).xzy()).unwrap();
        let own = 1.6e-3 * sample.wind.length() * (side / 9.81).sqrt();
        println!(
            "{side} m in force {force}: {inside:.3} m inside for {own:.3}, and {outside:.2} outside"
        );
        assert!((0.3 * own..1.3 * own).contains(&inside) && inside < 0.4 && outside > 5.0 * inside);
        assert!(places.iter().all(|at| water.sample(at.extend(0.0).xzy()).unwrap().breaking < 0.1));
    }
}

#[test]
fn a_harbour_is_calm_and_swell_fans_out_from_its_mouth() {
    for (centre, heading) in [(Vec2::ZERO, 0.0), (vec2(120.0, 700.0), 2.2)] {
        let (mut app, turn) = (terrain_server(), Vec2::from_angle(heading));
        let place = |x: f32, z: f32| centre + turn.rotate(vec2(x, z));
        let outline = [
            (0.0, 20.0),
            (0.0, 150.0),
            (300.0, 150.0),
            (300.0, -150.0),
            (0.0, -150.0),
            (0.0, -20.0),
        ];
        outline
            .map(|(x, z)| place(x, z))
            .array_windows()
            .for_each(|ends| wall(&mut app, *ends, 4.0));
        let water = settled(app, swell(heading));
        let [outside, ahead, aside, corner] =
            [(-200.0, 0.0), (60.0, 0.0), (70.0, 70.0), (25.0, 125.0)]
                .map(|(x, z)| significant_height(&water, &around(place(x, z), 16.0)));
        // Crests are across the way that the waves go, so that is where the slopes point.
        let moments = (0..60).map(|step| water.at(f64::from(step) * 1.3));
        let slopes = moments.map(|it| it.surface(place(70.0, 70.0)).unwrap().normal.xz());
        let bearing = (slopes.map(|it| it.rotate(it)).sum::<Vec2>().angle_to(turn.rotate(turn))
            / -2.0)
            .to_degrees();
        println!(
            "{outside:.2} m outside; {ahead:.2}, {aside:.2} at {bearing:.0} degrees, and {corner:.2} inside"
        );
        assert!(outside > 1.6 && (0.3..0.8).contains(&(ahead / outside)));
        assert!(
            corner < aside && aside < ahead && aside > 0.05 * outside && corner < 0.12 * outside
        );
        assert!((bearing - 40.0).abs() < 15.0);
    }
}

#[test]
fn a_pond_in_the_ground_and_a_walled_pool_keep_their_own_waves() {
    let pond = Water { shape: WaterShape::circle(20.0), ..Water::pond() };
    let open =
        significant_height(&settled(terrain_server(), pond.clone()), &around(Vec2::ZERO, 14.0));
    let bowl =
        Heightmap::from_fn(Vec2::splat(40.0), UVec2::splat(81), |at| (at.length() - 17.0) / 3.0)
            .unwrap();
    let mut walled = terrain_server();
    corners(Vec2::ZERO, 39.0, 0.0).array_windows().for_each(|ends| wall(&mut walled, *ends, 0.4));
    for water in [
        settled(terrain_server(), Water { bed: Bed::Heights(bowl), ..pond.clone() }),
        settled(walled, pond),
    ] {
        let found = significant_height(&water, &around(Vec2::ZERO, 14.0));
        assert!(found > 0.7 * open, "{found} m, for {open}");
    }
}

#[test]
fn there_is_sea_under_an_arch_a_pier_and_the_roof_of_a_cave() {
    let mut app = terrain_server();
    app.spawn(Water { shape: WaterShape::Endless, depth: 50.0, ..default() });
    let (up, down) =
        (Plane3d::new(Vec3::Y, Vec2::splat(20.0)), Plane3d::new(Vec3::NEG_Y, Vec2::splat(10.0)));
    // An arch with its feet in the sea, over no ground, and its mirror image.
    for (x, scale) in [(0.0, 1.0), (-100.0, -1.0)] {
        let arch = lay(
            &mut app,
            Mesh::from(Torus::new(18.0, 24.0)).rotated_by(Quat::from_rotation_x(TAU / 4.0)),
            vec3(x, 0.0, 0.0),
        );
        app.get_mut::<Transform>(arch).scale.x = scale;
    }
    // A pier of two boxes that overlap, over a bed.
    lay(&mut app, up, vec3(100.0, -4.0, 0.0));
    lay(&mut app, Cuboid::new(9.0, 0.4, 9.0), vec3(100.0, 2.0, 0.0));
    lay(&mut app, Cuboid::new(4.0, 1.4, 4.0), vec3(100.0, 2.5, 0.0));
    // A cave in a hill, whose roof is one sheet.
    lay(&mut app, up, vec3(200.0, 30.0, 0.0));
    lay(&mut app, down, vec3(200.0, 6.0, 0.0));
    lay(&mut app, Plane3d::new(Vec3::Y, Vec2::splat(10.0)), vec3(200.0, -3.0, 0.0));
    // Land with a boulder sunk in it, and land that faces the wrong way.
    lay(&mut app, up, vec3(300.0, 5.0, 0.0));
    lay(&mut app, Sphere::new(3.0), vec3(300.0, 4.0, 0.0));
    lay(&mut app, down, vec3(400.0, 5.0, 0.0));
    app.update();
    let found = [0.0, 21.0, -100.0, -121.0, 100.0, 104.0, 200.0, 215.0, 300.0, 400.0]
        .map(|x| depth(&mut app, x, 0.0).map(f32::round));
    // Under the arch is the lower half of its ring.
    let expected =
        [Some(18.0), None, Some(18.0), None, Some(4.0), Some(4.0), Some(3.0), None, None, None];
    assert_eq!(found, expected);
}

#[test]
fn waves_pass_under_a_pier_and_between_its_piles() {
    let [open, piled] = [0, 2].map(|rows| {
        let mut app = terrain_server();
        lay(&mut app, Cuboid::new(rows as f32 * 3.0, 0.4, 400.0), vec3(2.0, 4.0, 0.0));
        for (x, z) in (0..rows).flat_map(|x| (-50..=50).map(move |z| (x, z))) {
            lay(&mut app, Cylinder::new(0.25, 40.0), vec3(x as f32 * 4.0, -16.0, z as f32 * 4.0));
        }
        significant_height(&settled(app, swell(0.0)), &around(vec2(40.0, 0.0), 40.0))
    });
    assert!(piled > 0.85 * open, "{piled} m, for {open}");
}

#[test]
fn a_mole_stops_a_wake_and_reflects_it() {
    for (length, speed, thickness, heading) in
        [(5.0, 4.0, 4.0, 0.0), (5.0, 9.0, 4.0, 0.6), (12.0, 5.0, 4.0, 1.0), (2.0, 2.0, 0.3, 0.3)]
    {
        let turn = Vec2::from_angle(heading);
        let place = |x: f32, z: f32| turn.rotate(vec2(x, z));
        let (face, back) = (0.8 * length, 0.8 * length + thickness);
        let [open, walled] = [false, true].map(|has_mole| {
            let mut app = terrain_server();
            app.spawn(Water { shape: WaterShape::Endless, depth: 20.0, ..default() });
            if has_mole {
                wall(
                    &mut app,
                    [-500.0, 500.0].map(|x| place(x, face + thickness / 2.0)),
                    thickness,
                );
            }
            let hull = Hull::cuboid(vec3(length, length / 4.0, length / 3.0)).unwrap();
            let boat = app.spawn((hull, Buoyancy::default(), Wake));
            let mut heights = [Vec::new(), Vec::new()];
            // Eight of its lengths, which is time for its wake to come back.
            let frames = (480.0 * length / speed) as u32;
            for frame in 0..frames {
                let along = speed * frame as f32 / 60.0;
                let mut motion = app.get_mut::<HullMotion>(boat);
                motion.transform = Transform::from_translation(place(along, 0.0).extend(0.0).xzy())
                    .with_rotation(Quat::from_rotation_y(-heading));
                motion.linear_velocity = place(speed, 0.0).extend(0.0).xzy();
                app.update();
                for (heights, z) in heights
                    .iter_mut()
                    .zip([face - 0.4 * length, back + 0.4 * length])
                    .filter(|_| frame > frames * 2 / 3 && frame % 4 == 0)
                {
                    let track = (0..40).map(|i| place(along - length * i as f32 / 6.0, z));
                    app.water(|water| heights.extend(track.map(|at| water.height(at).unwrap())));
                }
            }
            heights
        });
        let reflected = rms(walled[0].iter().zip(&open[0]).map(|(a, b)| a - b));
        let [[before, behind], [_, passed]] = [open, walled].map(|sides| sides.map(rms));
        let [reflected, passed] = [reflected / before, passed / behind];
        println!("{length} m at {speed} m/s: {reflected:.2} comes back, and {passed:.3} gets by");
        assert!(passed < 0.1 && reflected > 0.2);
    }
}
