import type { Publish } from '#shared/push.ts';
import type { Hooks } from '../base/hooks.ts';
import type { Host } from '../base/host.ts';
import type { Secrets } from '../base/secrets.ts';
import type { Permissions } from '../calls/permissions/permissions.ts';
import type { Pipeline } from '../calls/pipeline.ts';
import type { Config } from '../config/config.ts';
import type { Agents } from '../sessions/agents.ts';
import type { Models } from '../sessions/model/models.ts';
import type { Pauses } from '../sessions/pauses.ts';
import type { Pool } from '../sessions/pool.ts';
import type { Requests } from '../sessions/requests.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Store } from '../store/store.ts';
import type { Checkouts } from '../workspace/checkouts.ts';
import type { CommandBound } from '../workspace/command-bound.ts';
import type { Programs } from '../workspace/programs.ts';
import { Writer } from '../workspace/writer.ts';
import { artifactsFeature } from './artifacts/feature.ts';
import { CheckQueue } from './checks/check-queue.ts';
import { checksFeature } from './checks/feature.ts';
import { delegationFeature } from './delegation/feature.ts';
import { demoFeature } from './demo/feature.ts';
import type { AllHandlers } from './dispatch.ts';
import { contestFeature } from './external/contests.ts';
import { externalFeature } from './external/feature.ts';
import type { Feature } from './feature.ts';
import { filesFeature } from './files/feature.ts';
import { goalsFeature } from './goals/feature.ts';
import { hooksFeature } from './hooks/feature.ts';
import { landingFeature } from './landing/feature.ts';
import { LAND_CHANGES } from './landing/prompts.ts';
import { libraryFeature, skillsFeature } from './library/feature.ts';
import { Libraries } from './library/libraries.ts';
import { memoryFeature } from './library/memory.ts';
import { mcpFeature } from './mcp/feature.ts';
import { modelsFeature } from './models/feature.ts';
import { proposalsFeature } from './proposals/feature.ts';
import { recordsFeature } from './records/feature.ts';
import { devServersFeature } from './review/dev-servers.ts';
import { reviewFeature } from './review/feature.ts';
import { rulesFeature } from './rules/feature.ts';
import { sandboxFeature } from './sandbox/feature.ts';
import { Sandboxes } from './sandbox/sandboxes.ts';
import { keysFeature, settingsFeature } from './settings/feature.ts';
import { loginEnvFeature } from './settings/login-env.ts';
import { projectsFeature } from './settings/projects.ts';
import { shellFeature } from './shell/feature.ts';
import { spendingFeature } from './spending/feature.ts';
import { steeringFeature } from './steering/feature.ts';
import { tasksFeature } from './tasks/feature.ts';
import { terminalsFeature } from './terminals/feature.ts';
import { titlesFeature } from './titles/feature.ts';
import { undoFeature } from './undo/feature.ts';
import { History } from './undo/history.ts';
import { webFetch } from './web/web-fetch.ts';
import { workerFeature } from './worker/feature.ts';
import { worktreesFeature } from './worktrees/feature.ts';
import { forecastFeature } from './worktrees/forecast.ts';
import { type OpeningDeps, openWorktree } from './worktrees/open-worktree.ts';
import { Worktrees } from './worktrees/worktrees.ts';

/** The finished layers beneath the features. Only this file takes them all. */
export interface EngineParts {
  host: Host;
  publish: Publish;
  secrets: Secrets;
  store: Store;
  config: Config;
  programs: Programs;
  commandBound: CommandBound;
  checkouts: Checkouts;
  permissions: Permissions;
  pipeline: Pipeline;
  models: Models;
  hooks: Hooks<Feature>;
  agents: Agents;
  pool: Pool;
  pauses: Pauses;
  requests: Requests;
  sessions: Sessions;
}

/** Makes every feature, giving each the parts that it uses. A row of the IPC table that none answers fails to compile. */
export function createFeatures(parts: EngineParts): { features: Feature[]; handlers: AllHandlers } {
  const { host, publish, secrets, store, config, models, hooks, agents, pool, pauses, requests, sessions } = parts;
  const { programs, commandBound, checkouts, permissions, pipeline } = parts;

  const settings = settingsFeature({ host, config });
  const keys = keysFeature({ host, publish, secrets, store, config });
  const rules = rulesFeature({ config, permissions, agents });
  const projects = projectsFeature({ publish, store });
  const steering = steeringFeature({
    host,
    publish,
    secrets,
    store,
    config,
    models,
    hooks,
    agents,
    pool,
    pauses,
    requests,
    sessions,
  });
  const records = recordsFeature({ host, store, sessions });
  const modelList = modelsFeature({ store, sessions, models });
  const spending = spendingFeature({ store, config, pauses, sessions, models });

  const writer = new Writer({ host, store });
  const files = filesFeature({ host, secrets, store, writer, checkouts });

  const register = new Worktrees({ host, publish, store, config, checkouts, writer });
  const sandboxes = new Sandboxes({
    host,
    publish,
    store,
    config,
    permissions,
    requests,
    checkouts,
    worktrees: register,
  });
  const sandbox = sandboxFeature({ host, store, config }, sandboxes);

  const commandDeps = { host, secrets, store, programs, commandBound, sessions, sandbox: sandboxes };
  const shell = shellFeature(commandDeps);
  const webTools = [webFetch({ host, secrets })];
  const web: Feature = { tools: () => webTools };
  const delegation = delegationFeature({ host, store, config, models, hooks, agents, sessions });

  const history = new History({ host, publish, store });
  const checkQueue = new CheckQueue(commandDeps);
  const checkoutDeps = { store, config, sessions, checkouts, writer, history, worktrees: register };
  const landing = landingFeature({ ...checkoutDeps, checkQueue });
  const openingDeps: OpeningDeps = { ...checkoutDeps, runSetup: (...order) => checkQueue.runNow(...order) };
  const worktrees = worktreesFeature({ ...checkoutDeps, ...openingDeps, programs });
  const tasks = tasksFeature({
    ...checkoutDeps,
    host,
    secrets,
    permissions,
    models,
    hooks,
    agents,
    checkQueue,
    openWorktree: (run) => openWorktree(openingDeps, run),
  });
  const undo = undoFeature({ ...checkoutDeps, host, selfRecording: [LAND_CHANGES] });
  const forecast = forecastFeature({ host, store, sessions, history, worktrees: register });
  const checks = checksFeature({ ...checkoutDeps, checkQueue });
  const proposals = proposalsFeature({ ...checkoutDeps, publish, programs, checkQueue, sandbox: sandboxes });
  const goals = goalsFeature({ secrets, store, models, sessions, checkouts, history, worktrees: register, checkQueue });

  const review = reviewFeature({ ...checkoutDeps, publish, programs });
  const devServers = devServersFeature({ ...checkoutDeps, ...commandDeps, publish });
  const titles = titlesFeature({ host, store, models });

  const libraries = new Libraries({ host, publish, config });
  const library = libraryFeature({ ...commandDeps, config, permissions, agents, models }, libraries);
  const skills = skillsFeature({ ...commandDeps, config, permissions, agents }, libraries);
  const memory = memoryFeature({ host, publish, secrets, store });
  const mcp = mcpFeature({ host, publish, secrets, store, config, programs, sessions });
  const terminals = terminalsFeature({
    host,
    publish,
    secrets,
    store,
    programs,
    verifyChecks: async (sessionId) => checks.handlers['checks.verify']({ sessionId }),
  });
  const artifacts = artifactsFeature({ publish, secrets, store, config });

  const external = externalFeature({
    host,
    publish,
    secrets,
    store,
    config,
    programs,
    pipeline,
    models,
    agents,
    pauses,
    sessions,
    terminals,
    writer,
    worktrees: register,
    lenders: [delegation, landing, tasks],
  });
  const contests = contestFeature({
    secrets,
    store,
    config,
    models,
    hooks,
    agents,
    actions: { ...steering.handlers, ...records.handlers, ...landing.handlers, ...worktrees.handlers },
  });
  const demo = demoFeature({ host, secrets, store, config, programs, models, hooks, agents, pauses, sessions });

  return {
    // The order of hooks, tools and prompt sections.
    features: [
      // First, so that a session is admitted and run under the current variables and settings.
      loginEnvFeature({ host, publish, secrets, programs }),
      settings,
      rules,
      projects,
      records,
      spending,
      files,
      shell,
      web,
      // A planner's plan is submitted before anything is checked.
      delegation,
      // What a formatter changes is tracked with the call that it follows, and is there before the checks run.
      hooksFeature({ ...commandDeps, config, permissions, writer }),
      // A landing that a crash cut short is finished before worktrees are swept.
      landing,
      // A worktree is made before changes in it are tracked.
      worktrees,
      undo,
      forecast,
      proposals,
      // Changes are recorded before they are checked, and checked before the goal is judged.
      checks,
      goals,
      // A task lands only once nothing above has sent it back to work.
      tasks,
      review,
      devServers,
      titles,
      library,
      skills,
      memory,
      mcp,
      terminals,
      artifacts,
      external,
      // Last, so that it looks at a call's paths just before it runs, and tidies up after every command.
      sandbox,
    ],
    handlers: {
      ...settings.handlers,
      ...keys.handlers,
      ...rules.handlers,
      ...projects.handlers,
      ...steering.handlers,
      ...records.handlers,
      ...modelList.handlers,
      ...spending.handlers,
      ...files.handlers,
      ...shell.handlers,
      ...sandbox.handlers,
      ...landing.handlers,
      ...worktrees.handlers,
      ...undo.handlers,
      ...forecast.handlers,
      ...proposals.handlers,
      ...checks.handlers,
      ...goals.handlers,
      ...tasks.handlers,
      ...workerFeature({ ...checkoutDeps, ...openingDeps }).handlers,
      ...review.handlers,
      ...devServers.handlers,
      ...titles.handlers,
      ...library.handlers,
      ...memory.handlers,
      ...mcp.handlers,
      ...terminals.handlers,
      ...artifacts.handlers,
      ...external.handlers,
      ...contests.handlers,
      ...demo.handlers,
    },
  };
}
