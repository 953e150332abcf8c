//! Ground that is streamed in chunks, edited, and far from the origin.

use bevy::{asset::RenderAssetUsages, mesh::VertexAttributeValues};
use proptest::prelude::*;

use super::*;
use crate::water::largest_difference;

/// Frames in which any change of ground has eased in.
const SETTLING: usize = 160;

/// A square around `centre` with so many cells each way, and heights by the world's `(x, z)`.
fn chunk(centre: Vec2, side: f32, cells: u32, ground: impl Fn(Vec2) -> f32) -> Mesh {
    let mut mesh = Plane3d::default().mesh().size(side, side).subdivisions(cells - 1).build();
    let Some(VertexAttributeValues::Float32x3(positions)) =
        mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    else {
        unreachable!()
    };
    positions.iter_mut().for_each(|[x, y, z]| *y = ground(centre + vec2(*x, *z)));
    mesh
}

/// A beach along `z`, with the sea toward `-x`.
fn shore(at: Vec2) -> f32 {
    (at.x + 15.0 * (at.y / 70.0).sin()) / 25.0
}

fn lay_shore(app: &mut App, x: i32, z: i32) -> Entity {
    let centre = 128.0 * ivec2(x, z).as_vec2();
    lay(app, chunk(centre, 128.0, 16, shore), centre.extend(0.0).xzy())
}

fn squares(z: std::ops::RangeInclusive<i32>) -> impl DoubleEndedIterator<Item = (i32, i32)> {
    z.flat_map(|z| (-3..=1).map(move |x| (x, z)))
}

fn ocean() -> Water {
    Water { sea: Some(Sea { direction: Vec2::X, ..Sea::wind(9.0) }), ..Water::ocean() }
}

fn coast(squares: impl Iterator<Item = (i32, i32)>) -> App {
    let mut app = terrain_server();
    app.spawn(ocean());
    squares.for_each(|(x, z)| _ = lay_shore(&mut app, x, z));
    app.update();
    app
}

/// Heights in the surf around the origin.
fn surf(water: &WaterSnapshot, shift: Vec2) -> Vec<f32> {
    scatter(100, 80.0)
        .into_iter()
        .map(|at| water.height(at - vec2(80.0, 0.0) - shift).unwrap())
        .collect()
}

fn surf_now(app: &mut App) -> Vec<f32> {
    surf(&app.water(|water| water.snapshot()), Vec2::ZERO)
}

#[test]
fn a_chunk_500_m_away_leaves_the_surf_here_alone() {
    for (x, z) in [(-1, 4), (0, -4), (-3, 4), (4, 0), (-1, 40)] {
        let [mut plain, mut streamed] = [(); 2].map(|()| coast(squares(-3..=3)));
        lay_shore(&mut streamed, x, z);
        let mut worst = 0.0_f32;
        for _ in 0..SETTLING / 10 {
            let [a, b] = [&mut plain, &mut streamed].map(|app| {
                app.updates(10);
                surf_now(app)
            });
            worst = worst.max(largest_difference(&a, &b));
        }
        println!("the chunk at {x}, {z} moves the surf by {worst} m");
        assert!(worst < 0.02);
    }
}

#[test]
fn a_change_of_ground_eases_in_and_peers_agree_in_whatever_order_it_loaded() {
    let (mut early, mut late) = (coast(squares(-2..=2)), coast(std::iter::empty()));
    let (mut waiting, mut jump) = (squares(-2..=2).rev(), 0.0_f32);
    for frame in 0..100 + SETTLING {
        let before = late.water(|water| water.snapshot());
        if frame % 4 == 0
            && let Some((x, z)) = waiting.next()
        {
            lay_shore(&mut late, x, z);
        }
        early.update();
        late.update();
        // The moment that has passed is as it was, and the next millisecond is no further on than the waves go.
        let now = late.water(|water| water.snapshot());
        assert_eq!(surf(&now.at(before.seconds()), Vec2::ZERO), surf(&before, Vec2::ZERO));
        jump = jump.max(largest_difference(
            &surf(&now, Vec2::ZERO),
            &surf(&now.at(now.seconds() - 1e-3), Vec2::ZERO),
        ));
    }
    assert!(jump < 0.01, "{jump} m");
    assert_eq!(surf_now(&mut early), surf_now(&mut late));
}

#[test]
fn a_shift_of_the_origin_changes_no_wave() {
    for shift in [vec2(1024.0, 0.0), vec2(-3333.3, 777.7)] {
        let [mut still, mut shifted] = [(); 2].map(|()| coast(squares(-2..=2)));
        let world = shifted.world_mut();
        for mut place in world.query_filtered::<&mut Transform, With<Seabed>>().iter_mut(world) {
            place.translation -= shift.extend(0.0).xzy();
        }
        world.resource_mut::<WaterOrigin>().0 += shift.as_dvec2();
        for frames in [1, SETTLING] {
            still.updates(frames);
            shifted.updates(frames);
            let moved = surf(&shifted.water(|water| water.snapshot()), shift);
            assert!(largest_difference(&surf_now(&mut still), &moved) < 1e-3);
        }
    }
}

#[test]
fn surf_has_no_seams_between_tiles() {
    // The beach runs through the edges of tiles on every grid.
    let water = coast(squares(-1..=22)).water(|water| water.snapshot());
    let places: Vec<_> = (0..10_000).map(|i| vec2(-90.0, i as f32 / 4.0)).collect();
    let heights: Vec<Vec<_>> = (0..30)
        .map(|step| water.at(f64::from(step) * 2.3))
        .map(|it| places.iter().map(|at| it.height(*at).unwrap()).collect())
        .collect();
    let stretches = (0..places.len() - 200).step_by(200).map(|first| first..first + 201);
    let (deviations, steps): (Vec<_>, Vec<_>) = stretches
        .map(|range| {
            let pairs = || heights.iter().flat_map(|row| row[range.clone()].array_windows());
            (rms(pairs().map(|[a, _]| *a)), pairs().map(|[a, b]| (a - b).abs()).fold(0.0, f32::max))
        })
        .unzip();
    let usual = rms(deviations.iter().copied());
    assert!(deviations.iter().all(|it| (0.7..1.3).contains(&(it / usual))), "{deviations:.2?}");
    assert!(steps.iter().all(|step| *step < 0.12), "{steps:.2?}");
}

#[test]
fn a_narrow_stream_in_one_fine_chunk_has_water_among_400_coarse_ones() {
    let mut app = terrain_server();
    app.spawn(Water::ocean());
    let stream = |at: Vec2| ((at.x - 30.0 - 9.0 * (at.y / 20.0).sin()).abs() - 2.0).min(5.0);
    for index in 0..400 {
        let centre = 128.0 * (ivec2(index % 20, index / 20) - 10).as_vec2();
        let mesh = if centre == Vec2::ZERO {
            chunk(centre, 128.0, 256, stream)
        } else {
            chunk(centre, 128.0, 4, |_| 5.0)
        };
        lay(&mut app, mesh, centre.extend(0.0).xzy());
    }
    app.update();
    for at in scatter(4000, 127.0).into_iter().filter(|at| stream(*at).abs() > 0.3) {
        assert_eq!(height(&mut app, at.x, at.y).is_some(), stream(at) < 0.0, "at {at}");
    }
}

#[test]
fn level_land_far_from_the_origin_is_dry_even_on_the_seams_of_its_chunks() {
    for (far, side, turn) in
        [(9e4, 128.0, 0.0), (9e4, 100.3, 0.0), (-7e5, 77.7, 0.0), (9e4, 128.0, 0.4)]
    {
        let mut app = terrain_server();
        app.spawn(Water::storm());
        let root = Transform::from_xyz(far, 5.0, far).with_rotation(Quat::from_rotation_y(turn));
        let parent = app.spawn((Seabed, root));
        for index in 0..25 {
            let at = side * (ivec2(index % 5, index / 5) - 2).as_vec2();
            let mesh = Mesh3d(app.add(chunk(at, side, 16, |_| 0.0)));
            app.spawn((mesh, Transform::from_xyz(at.x, 0.0, at.y), ChildOf(parent)));
        }
        app.update();
        let seams =
            (0..2000).map(|i| vec2(side / 2.0 + (i % 21 - 10) as f32 * 2e-3, i as f32 / 20.0));
        let places = scatter(3000, 4.0 * side).into_iter().chain(seams);
        let places = places.map(|at| root.transform_point(at.extend(0.0).xzy()).xz());
        let wet = app.water(|water| places.filter(|at| water.height(*at).is_some()).count());
        assert_eq!(wet, 0, "chunks of {side} m at {far} m, turned by {turn}");
    }
}

#[test]
fn a_mesh_that_is_only_in_the_render_world_is_reported_once_with_the_mend() {
    for (mut app, is_marked_late) in
        [(rig::noop(), false), (rig::noop(), true), (terrain_server(), false)]
    {
        app.spawn(Water::ocean());
        let mut mesh = Mesh::from(Cuboid::default());
        mesh.asset_usage = RenderAssetUsages::RENDER_WORLD;
        let mesh = Mesh3d(app.add(mesh));
        let rock = app.spawn(mesh);
        app.updates(3 * usize::from(is_marked_late));
        app.world_mut().entity_mut(rock).insert(Seabed);
        let mut errors = Vec::new();
        for _ in 0..6 {
            app.update();
            errors.extend(app.messages::<WaterError>());
        }
        assert!(
            matches!(&errors[..], [it] if it.entity == rock && it.to_string().contains("MAIN_WORLD")),
            "{errors:?}"
        );
    }
}

proptest! {
    #![proptest_config(rig::seeded(24))]

    #[test]
    fn the_bed_is_exactly_a_meshs_triangles(cells in 1..40_u32, side in 5.0..900.0_f32, turn in prop_oneof![Just(0.0), 0.0..6.0_f32]) {
        let mut app = terrain_server();
        app.spawn(Water { shape: WaterShape::Endless, depth: 50.0, ..default() });
        let mesh = chunk(Vec2::ZERO, side, cells, |at| -20.0 + 9.0 * (at.x * at.y + at.x).sin());
        let turn = Quat::from_rotation_y(turn);
        let inside = mesh.triangles().unwrap().step_by(7).map(|it| turn * (Mat3::from_cols(it.vertices[0], it.vertices[1], it.vertices[2]) * vec3(0.2, 0.3, 0.5)));
        let inside: Vec<_> = inside.collect();
        let ground = lay(&mut app, mesh, Vec3::ZERO);
        app.get_mut::<Transform>(ground).rotation = turn;
        app.update();
        for point in inside {
            prop_assert!((depth(&mut app, point.x, point.z).unwrap() + point.y).abs() < 5e-3);
        }
    }

    #[test]
    fn an_edited_heightmap_is_the_one_that_would_be_made_whole(points in (2..200_u32, 2..200_u32), corners in prop::array::uniform4(-70.0..70.0_f32)) {
        let (size, points) = ((UVec2::from(points) - 1).as_vec2(), UVec2::from(points));
        let area = Rect::new(corners[0], corners[1], corners[2], corners[3]);
        let mut edited = Heightmap::from_fn(size, points, |at| at.x - at.y).unwrap();
        edited.edit(area, |at, height| height + at.y).unwrap();
        let whole = Heightmap::from_fn(size, points, |at| if area.contains(at) { at.x } else { at.x - at.y }).unwrap();
        prop_assert!(edited == whole && edited.heights() == whole.heights());
    }
}
