//! Verdicts that rest on single loops and branches.

use super::*;

#[test]
fn a_loop_that_outgrows_the_model_convicts_while_it_is_small() {
    let hidden = |share: f64, power| {
        nested("n")
            .up_to(1 << 16)
            .run(|n| sites(&[1000.0 * n, n, share * 1000.0 * n * (n / 65536.0).powf(power)]))
            .report
    };
    assert_eq!(hidden(0.01, 1.0).verdict, Some(Slower));
    assert!(hidden(0.01, 1.0).steps.unwrap().within_tolerance);
    assert_eq!(
        (hidden(0.01, 0.31).verdict, hidden(0.01, 0.29).verdict),
        (Some(Slower), Some(Consistent))
    );
    assert_eq!(
        (hidden(0.0011, 1.0).verdict, hidden(0.0009, 1.0).verdict),
        (Some(Slower), Some(Consistent))
    );
}

#[test]
fn a_branch_that_is_only_taken_more_often_does_not_convict() {
    let collisions = |n: f64| n * n / 2e8;
    assert_eq!(
        nested("n").run(|n| sites(&[4.0 * n, 0.0, 0.0, collisions(n)])).report.verdict,
        Some(Consistent)
    );
    let with_fixed_loop =
        nested("n").run(|n| sites(&[40.0 * n, collisions(n), 30.0 * collisions(n)]));
    assert_eq!(with_fixed_loop.report.verdict, Some(Consistent));
    let listed = nested("n")
        .run(|n| sites(&[40.0 * n, 1.0, 300.0 * collisions(n), 10.0 * collisions(n)]))
        .report;
    assert_eq!((listed.verdict, listed.law.as_deref()), (Some(Consistent), Some("n")));
}

#[test]
fn a_list_of_collisions_that_only_lately_began_to_be_copied_does_not_convict() {
    let collisions = |n: f64| n * n / 7e7;
    let copied = |n: f64| (collisions(n) / 4.0 - 2000.0).max(1.0);
    let trial = nested("n").up_to(1 << 23);
    assert_eq!(
        trial.run(|n| sites(&[6.0 * n, 7.0, copied(n), collisions(n)])).report.verdict,
        Some(Consistent)
    );
}

#[test]
fn costly_collisions_do_not_convict_but_do_not_excuse_a_real_quadratic() {
    let collisions = |n: f64| n * n / (n + 3e7);
    let costly = nested("n").run(|n| sites(&[3.0 * n, collisions(n), 200.0 * collisions(n)]));
    assert_eq!(costly.report.verdict, Some(Consistent));
    assert_eq!(
        nested("n").run(|n| sites(&[3.0 * n, n, n * n, n * n / 1e5])).report.verdict,
        Some(Slower)
    );
}

#[test]
fn a_site_that_keeps_pace_under_a_fixed_cost_is_consistent() {
    let trial = nested("n").up_to(4096);
    assert_eq!(trial.run(|n| sites(&[n, 1.0, 1e6])).report.verdict, Some(Consistent));
    assert_eq!(trial.run(|n| sites(&[n.sqrt(), 1.0, 1e6])).report.verdict, Some(Faster));
}

#[test]
fn a_busier_branch_excuses_only_the_work_that_it_leads_to() {
    let unrelated = nested("n").run(|n| sites(&[3.0 * n, n, n * n / 2000.0, n * n / 1e6]));
    assert_eq!(unrelated.report.verdict, Some(Slower));
}
