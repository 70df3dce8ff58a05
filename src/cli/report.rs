//! `lab report`.

use std::path::PathBuf;

use super::output::{Status, print};
use super::question::QuestionFlags;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::maze_task::MazeTask;
use crate::policy::Registry;
use crate::program_task::ProgramTask;
use crate::publish::rebuild::{Request, rebuild};
use crate::report::Selection;
use crate::report::chart::ChartStyle;
use crate::run::Manifest;

/// Rebuild a run's tables, charts and report.html from its stored games
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab report results/first
  lab report results/first --out versus-mdp --baseline mdp
  lab report results/first --out paper --policy greedy --policy mdp --chart-size 400x300 --no-title
  lab report results/first --out paper --label 'mdp=Value iteration' --pdf --format latex")]
pub(super) struct Args {
    /// A run folder
    run: PathBuf,

    /// Write here, and leave the run's own report as it is. Needed with --suite, --policy, --baseline or --label
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Compare with this policy [default: the run's baseline if it is shown, else the first policy chosen]
    #[arg(long, value_name = "P")]
    baseline: Option<String>,

    /// Show this suite, or every suite of this sweep; repeat for more [default: all]
    #[arg(long, value_name = "S")]
    suite: Vec<String>,

    /// Show this policy, or every policy of this sweep; repeat for more [default: all]
    #[arg(long, value_name = "P")]
    policy: Vec<String>,

    /// Call a policy, or a sweep, by another name in the tables and charts; repeat for more
    #[arg(long, value_name = "OLD=NEW")]
    label: Vec<String>,

    #[command(flatten)]
    question: QuestionFlags,

    /// The size of each chart file in pixels [default: 1440 wide, and as tall as needed]
    #[arg(long, value_name = "WxH", value_parser = chart_size)]
    chart_size: Option<[u32; 2]>,

    /// Leave the titles off the chart files, for figures that get a caption
    #[arg(long)]
    no_title: bool,

    /// Write each chart as a PDF too
    #[arg(long)]
    pdf: bool,

    /// How to print the summary
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let page = args.out.as_ref().unwrap_or(&args.run).join("report.html");
    let request = Request {
        run: args.run,
        out: args.out,
        selection: Selection { baseline: args.baseline, suites: args.suite, policies: args.policy },
        labels: args.label,
        question: args.question.into(),
        style: ChartStyle { size: args.chart_size, hide_titles: args.no_title, pdf: args.pdf },
    };
    let rebuild = if Manifest::is_of_maze(std::slice::from_ref(&request.run)) {
        rebuild::<MazeTask>
    } else {
        rebuild::<ProgramTask>
    };
    let findings = rebuild(&request, registry, control)?;
    print(findings.render(args.format))?;
    control.note(format!("The report is {}, with its tables and charts beside it.", page.display()));
    Ok(Status::Done)
}

fn chart_size(typed: &str) -> std::result::Result<[u32; 2], String> {
    const SIDES: std::ops::RangeInclusive<u32> = 200..=4000;
    let side = |digits: &str| digits.trim().parse().ok().filter(|pixels| SIDES.contains(pixels));
    let size = typed.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| {
        format!("write a width and a height of {} to {} pixels, such as 800x500", SIDES.start(), SIDES.end())
    })
}
