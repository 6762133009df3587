import { Link } from 'wouter'

export function Labels({ labels }: { labels: string[] }) {
  return labels.map((label) => (
    <Link key={label} href={`/?${new URLSearchParams({ label })}`} className="tag">
      {label}
    </Link>
  ))
}
