//! A wave gauge with no renderer: prints the height of a preset's water at one point, as CSV.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use bevy::{ecs::system::SystemState, prelude::*};
use bevy_swell::{limits::CLOCK_SECONDS, prelude::*};
use clap::Parser;

/// Prints the height of a preset's water at one point, as CSV. Needs no graphics driver.
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Args {
    #[arg(value_name = "PRESET.water.ron")]
    preset: PathBuf,
    /// Where the gauge stands, in metres
    #[arg(long, value_name = "X,Z", default_value = "0,0", value_parser = point, allow_hyphen_values = true)]
    at: Vec2,
    /// The time of the first sample, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0)]
    from: f64,
    /// How long to record. The last sample is the one before that ends
    #[arg(long, value_name = "N", default_value_t = 10.0)]
    seconds: f64,
    /// Samples a second
    #[arg(long, value_name = "HZ", default_value_t = 10.0)]
    rate: f64,
}

fn main() -> ExitCode {
    match record(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has had enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn record(&Args { ref preset, at, from, seconds, rate }: &Args) -> io::Result<()> {
    if !(rate > 0.0 && rate.is_finite()) {
        return Err(io::Error::other(format!("--rate is {rate}, but must be finite and above 0")));
    }
    if !(seconds >= 0.0
        && CLOCK_SECONDS.contains(&from)
        && CLOCK_SECONDS.contains(&(from + seconds)))
    {
        return Err(io::Error::other(format!(
            "--from {from} --seconds {seconds} must run forward, within {CLOCK_SECONDS:?}"
        )));
    }
    let water = Water::from_preset_file(preset)
        .map_err(|error| io::Error::other(format!("{}: {error}", preset.display())))?;

    let mut app = App::new();
    app.add_plugins((MinimalPlugins, WaterPlugin));
    app.world_mut().spawn(water);
    app.update();
    let world = app.world_mut();
    let mut query = SystemState::<WaterQuery>::new(world);

    let mut out = BufWriter::new(io::stdout().lock());
    // 0.1 s at 30 Hz is a rounding error over three samples.
    let samples = ((seconds * rate - 1e-9).ceil() as u64).max(1);
    for sample in 0..samples {
        let time = from + sample as f64 / rate;
        world.resource_mut::<WaterClock>().set_seconds(time);
        let height = query.get(world).map_err(io::Error::other)?.height(at);
        let height = height
            .ok_or_else(|| io::Error::other(format!("there is no water at {at} at {time} s")))?;
        if sample == 0 {
            writeln!(out, "time,height")?;
        }
        writeln!(out, "{time},{height}")?;
    }
    out.flush()
}

fn point(text: &str) -> Result<Vec2, &'static str> {
    let point = text
        .split_once(',')
        .and_then(|(x, z)| Some(Vec2::new(x.trim().parse().ok()?, z.trim().parse().ok()?)));
    point.filter(|point| point.is_finite()).ok_or("expected two numbers, such as 1.5,-2")
}
