import { succeeded } from '../../domain/fire/results.ts'
import type * as Model from '../../domain/model.ts'
import { failureInWords, type SeenTry, triesOf } from '../../domain/task/tries.ts'
import { builder } from '../builder.ts'
import { FEW } from '../field-options.ts'
import type { Loaders } from '../loaders.ts'
import { Fire } from './refs.ts'
import { ResultStatus } from './result.ts'
import { CONTENT } from './target.ts'

export const Attempt = builder.objectRef<SeenTry>('Attempt').implement({
  description: 'One try of a fire or a step.',
  fields: (t) => ({
    number: t.exposeInt('number', { description: 'From 1.' }),
    startedAt: t.expose('startedAt', { type: 'DateTime' }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true }),
    status: t.field({
      type: ResultStatus,
      nullable: true,
      description: 'Null while it is under way.',
      resolve: ({ result }) => result?.status,
    }),
    error: t.string({
      nullable: true,
      description: "Why it did not succeed. An agent's or action's own words are content, which viewers do not get.",
      resolve({ result }, _, context) {
        if (!result || succeeded(result)) return null
        return [result.summary, context.content(result.detail)].filter(Boolean).join(': ') || failureInWords(result)
      },
    }),
    output: t.field({
      type: 'JSON',
      nullable: true,
      description: `Kept for the first 25 tries and the last. ${CONTENT}`,
      resolve: ({ result }, _, context) => context.content(result?.output),
    }),
  }),
})

export async function loadTries(progress: Model.Fire | Model.RunStep, load: Loaders): Promise<SeenTry[]> {
  const { attempts, result } = progress
  const hasNoneStored = attempts === 0 || (attempts === 1 && result && succeeded(result))
  return triesOf(progress, hasNoneStored ? [] : await load.tries(progress))
}

builder.objectField(Fire, 'attempts', (t) =>
  t.field({
    type: [Attempt],
    items: FEW,
    description: 'Every try, oldest first.',
    resolve: (fire, _, { load }) => loadTries(fire, load),
  }),
)
