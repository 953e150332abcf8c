//! The examples, run as a user runs them with no display.

use std::process::Command;

use bevy::{
    asset::RenderAssetUsages,
    image::{CompressedImageFormats, ImageSampler, ImageType},
    prelude::*,
};

const SIZE: UVec2 = UVec2::new(256, 144);

/// Runs an example, checks that it logs no complaint, and gives its picture row by row.
fn picture(example: &str, time: Option<&str>) -> Vec<Srgba> {
    let tests = std::env::current_exe().unwrap();
    let mut folders = tests.ancestors().map(|it| it.join("examples"));
    let program = folders.find(|it| it.is_dir()).unwrap().join(example);
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(program)
        .args(["--shot", "shot.png", "--size", &format!("{}x{}", SIZE.x, SIZE.y)])
        .args(time.into_iter().flat_map(|time| ["--time", time]))
        .current_dir(&folder)
        .output()
        .expect("the examples have been built, as `scripts/test` does");
    let log = String::from_utf8_lossy(&output.stderr);
    // Bevy and wgpu remark on the machine, which is not the example's doing.
    let is_about_machine =
        |line: &&str| line.contains("software rendering") || line.contains("wgpu_");
    let mut complaints = log.lines().filter(|line| line.contains("WARN") || line.contains("ERROR"));
    assert!(
        output.status.success() && complaints.all(|line| is_about_machine(&line)),
        "{example}: {log}"
    );

    let image = Image::from_buffer(
        &std::fs::read(folder.path().join("shot.png")).unwrap(),
        ImageType::Extension("png"),
        CompressedImageFormats::NONE,
        true,
        ImageSampler::Default,
        RenderAssetUsages::MAIN_WORLD,
    )
    .unwrap();
    let pixel = |index| image.get_color_at(index % SIZE.x, index / SIZE.x).unwrap().to_srgba();
    (0..SIZE.element_product()).map(pixel).collect()
}

fn share(pixels: &[Srgba], is_counted: impl Fn(&Srgba) -> bool) -> f32 {
    pixels.iter().filter(|pixel| is_counted(pixel)).count() as f32 / pixels.len() as f32
}

/// The share of pixels that differ visibly from the next. Sky, a clear colour and the inside of a hill have none.
fn detail(pixels: &[Srgba]) -> f32 {
    let edges = pixels.array_windows().filter(|[a, b]| a.to_vec3().distance(b.to_vec3()) > 0.03);
    edges.count() as f32 / pixels.len() as f32
}

#[test]
#[ignore = "needs a graphics driver"]
fn each_example_shows_its_scene_with_no_flags_and_at_any_time() {
    for example in ["regatta", "gallery", "pool", "island", "classic", "leaves", "terrain"] {
        for time in [None, Some("0"), Some("2.71")] {
            let pixels = picture(example, time);
            let lower = &pixels[pixels.len() / 2..];
            let water = share(lower, |pixel| pixel.blue > pixel.red + 0.05);
            println!("{example} at {time:?}: {water} water, {} detail", detail(lower));
            assert!(detail(lower) > 0.05, "{example} at {time:?}");
            assert!(
                water > 0.2 || ["leaves", "terrain"].contains(&example),
                "{example} at {time:?}"
            );
            if example == "regatta" {
                let is_players_boat =
                    |it: &Srgba| it.red > 0.4 && it.red > 1.8 * it.green.max(it.blue);
                assert!(share(lower, is_players_boat) > 0.002, "at {time:?}");
            }
        }
    }
}
