# scripts/dev installs all else. Debian 13 is the first with Node.js 20.
default:
  image: python:3.12-trixie
  interruptible: true

# A push to a branch with an open merge request would otherwise be tested twice.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always

# The runner must allow user namespaces, in which the tests make network faults.
test:
  timeout: 90 minutes
  script: scripts/dev test --all
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/junit*.xml

guard:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  # The first is set where the pipeline runs on the merged result.
  script: scripts/dev guard "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
