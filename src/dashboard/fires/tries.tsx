import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { between } from '../ui/format.ts'
import { OUTCOMES } from './outcome.ts'
import { Output, Step } from './step.tsx'

const TriesFragment = graphql(`
  fragment Tries_attempt on Attempt { number startedAt finishedAt status error output }
`)

type Props = { tries: FragmentType<typeof TriesFragment>[] }

/** A single try says nothing that the result does not, unless another is to follow. */
export const hasTriesToShow = ({ tries }: Props, hasEnded: boolean): boolean =>
  tries.length > 1 || (!hasEnded && tries.some((each) => readFragment(TriesFragment, each).status === 'FAILED'))

export function Tries({ tries }: Props) {
  return (
    <ol className="timeline">
      {readFragment(TriesFragment, tries).map(({ number, startedAt, finishedAt, status, error, output }) => (
        <Step key={number} name={`Try ${number}`} look={OUTCOMES[status ?? 'RUNNING']} at={startedAt}>
          {finishedAt && <p>Took {between(startedAt, finishedAt)}.</p>}
          {error && <pre data-tone="danger">{error}</pre>}
          {output != null && (
            <details>
              <summary>Output</summary>
              <Output output={output} />
            </details>
          )}
        </Step>
      ))}
    </ol>
  )
}
